"""The members of an ensemble: their interface, and the registry of their kinds."""

from importlib import import_module
from pathlib import Path
from typing import Any

from beacon.config.parameters import MemberSettings
from beacon.members.interface import Member, MemberRecord, Weights

# Each kind's libraries take seconds to import, so its module is imported on first use.
KINDS = {
    "ngrams": ("beacon.members.ngrams", "NgramMember"),
    "transformer": ("beacon.members.network", "NetworkMember"),
    "onnx": ("beacon.members.exported", "OnnxMember"),
}


def get_member_class(kind: str) -> Any:
    """Import and return the class that implements `kind`, a key of `KINDS`."""
    module, name = KINDS[kind]
    return getattr(import_module(module), name)


def build_member(settings: MemberSettings, encoder: Any, weights: Weights) -> Member:
    """Return the member with these `settings`, pretrained `encoder` and trained `weights`."""
    return get_member_class(settings.kind).build(settings, encoder, weights)


def load_member(record: MemberRecord, directory: Path) -> Member:
    """Load the member that `record` describes from its `directory`."""
    return get_member_class(record.kind).load(record, directory)
