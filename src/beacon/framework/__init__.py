"""How this project extends Kedro: configuration, fingerprints, hooks and studies."""
