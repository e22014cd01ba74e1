"""Load and validate `conf/`, or the copy that ships in the wheel."""

from functools import cache
from pathlib import Path
from typing import Any

from kedro.config import OmegaConfigLoader
from omegaconf import OmegaConf

from beacon.config.parameters import Parameters
from beacon.config.shipped import SHIPPED_CONF
from beacon.config.validation import check_parameters
from beacon.errors import BeaconError

LOADER_OPTIONS: dict[str, Any] = {
    "base_env": "base",
    "default_run_env": "local",
    "merge_strategy": {"parameters": "soft"},
}


class ConfigLoader(OmegaConfigLoader):
    """Validates the parameters, and lets the catalog read them as `${param:key}`.

    The catalog sees the merged values, so a seed from YAML and one from `--params` select the
    same directory. The arguments are those of `OmegaConfigLoader`.

    Attributes:
        parameters: The validated parameters.
    """

    def __init__(
        self,
        conf_source: str,
        env: str | None = None,
        runtime_params: dict[str, Any] | None = None,
        **options: Any,
    ) -> None:
        experiment = Path(env).name if env and env != "local" else "base"
        if "://" not in str(conf_source) and not Path(conf_source).is_file():
            conf_source, env, options["ignore_hidden"] = _locate_conf(Path(conf_source), env)
        super().__init__(conf_source, env, runtime_params, **LOADER_OPTIONS | options)
        raw = super().__getitem__("parameters")
        self.parameters = check_parameters(
            raw | {"experiment": raw.get("experiment") or experiment}
        )

    def __getitem__(self, key: str) -> dict[str, Any]:
        if key == "parameters" and key not in self:
            return self.parameters.model_dump(mode="json")
        if key == "catalog":
            parameters = OmegaConf.create(self["parameters"])
            OmegaConf.register_resolver(
                "param", lambda name: OmegaConf.select(parameters, name), replace=True
            )
        return super().__getitem__(key)


@cache
def load_default_parameters() -> Parameters:
    """Return the parameters of a run without `--env` or `--params` in the project's directory."""
    return ConfigLoader(str(SHIPPED_CONF)).parameters


def _locate_conf(directory: Path, env: str | None) -> tuple[str, str, bool]:
    """Use `directory` if it has `base/`; else overlay its environment on the shipped `base/`."""
    has_base, env = (directory / "base").is_dir(), env or "local"
    if has_base and not any((directory / "base").glob("catalog*")):
        raise BeaconError(
            f"{directory / 'base'} has no catalog. Move your parameters to {directory / 'local'}."
        )
    root = directory if has_base else SHIPPED_CONF
    if (directory / env).is_dir():
        overlay = env if has_base else str(directory.resolve() / env)
    elif env == "local" or (root / env).is_dir():
        overlay = "base" if env == "local" else env
    else:
        known = sorted({p.name for p in (*root.glob("*"), *directory.glob("*")) if p.is_dir()})
        raise BeaconError(f"There is no environment {env}. Choose from {', '.join(known)}.")
    # Kedro treats an overlay outside the root as hidden if any of its parents is.
    return str(root), overlay, has_base
