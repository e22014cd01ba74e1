"""The local server of `beacon review`."""
