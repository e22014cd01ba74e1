"""Validate the raw parameters, with a message for each error."""

import difflib
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import ValidationError

from beacon.config.parameters import ParameterGroup, Parameters
from beacon.errors import BeaconError


def check_parameters(raw: Mapping[str, Any]) -> Parameters:
    """Validate all parameters.

    Args:
        raw: The merged contents of the parameter files and `--params`.

    Returns:
        The parameters, with each ensemble member completed from the defaults of its kind.

    Raises:
        BeaconError: Listing every invalid value, and the nearest key for each unknown one.
    """
    try:
        return Parameters.model_validate(_apply_member_defaults(raw))
    except ValidationError as error:
        messages = dict.fromkeys(map(_describe_error, error.errors()))
        raise BeaconError("Invalid parameters:\n  " + "\n  ".join(messages)) from None


def check_extra_keys(parameters: Parameters, used_keys: Iterable[str]) -> None:
    """Reject a top-level key that resembles a built-in one, unless a node reads it.

    Args:
        parameters: The validated parameters.
        used_keys: The dotted keys that nodes take as inputs.

    Raises:
        BeaconError: If a key is probably misspelt.
    """
    unused = set(parameters.model_extra or ()) - {key.partition(".")[0] for key in used_keys}
    if messages := sorted(filter(None, (_describe_unknown_key(key, 0.75) for key in unused))):
        raise BeaconError("Invalid parameters:\n  " + "\n  ".join(messages))


def _apply_member_defaults(raw: Mapping[str, Any]) -> dict[str, Any]:
    """Drop the members set to null, and merge the others over the defaults of their kind."""
    completed, encoder = dict(raw), {"encoder": raw.get("encoder")}
    if isinstance(raw.get("categories"), dict):
        group = dict(raw["categories"])
        defaults = {"transformer": _merge_settings(encoder, group.pop("transformer", {}))}
        if isinstance(student := group.get("student"), dict):
            network = _merge_settings(defaults["transformer"], student.get("network", {}))
            group["student"] = student | {"network": network}
        completed["categories"] = _complete_members(group, defaults)
    if isinstance(raw.get("stack"), dict):
        group = dict(raw["stack"])
        budget = {key: group.pop(key, None) for key in ("epochs", "draws_per_epoch")}
        network = encoder | {"training": _merge_settings(raw.get("training"), budget)}
        defaults = {"transformer": _merge_settings(raw.get("model"), network)}
        defaults["ngrams"] = group.pop("ngrams", {})
        completed["stack"] = _complete_members(group, defaults)
    return completed


def _complete_members(group: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(group.get("members"), dict):
        return group
    members = {
        name: _merge_settings(defaults.get(str(member.get("kind"))), member)
        if isinstance(member, dict)
        else member
        for name, member in group["members"].items()
        if member is not None
    }
    return group | {"members": members}


def _merge_settings(base: Any, overlay: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(overlay, dict)):
        return overlay
    return base | {key: _merge_settings(base.get(key), value) for key, value in overlay.items()}


def _describe_error(error: Mapping[str, Any]) -> str:
    key = ".".join(map(str, error["loc"]))
    if error["type"] != "extra_forbidden":
        return f"{key or 'parameters'}: {error['msg'].removeprefix('Value error, ')}"
    return _describe_unknown_key(key) or f"{key} is not a parameter. See docs/configuration.md."


def _describe_unknown_key(key: str, cutoff: float = 0.6) -> str | None:
    valid_keys = _list_keys(Parameters)
    same_leaf = [name for name in valid_keys if name.endswith(f".{key.rpartition('.')[2]}")]
    nearest = same_leaf or difflib.get_close_matches(key, valid_keys, n=1, cutoff=cutoff)
    return f"{key} is not a parameter. Did you mean {' or '.join(nearest)}?" if nearest else None


def _list_keys(group: type[ParameterGroup]) -> list[str]:
    keys = []
    for name, field in group.model_fields.items():
        keys.append(name)
        if isinstance(field.annotation, type) and issubclass(field.annotation, ParameterGroup):
            keys += [f"{name}.{key}" for key in _list_keys(field.annotation)]
    return keys
