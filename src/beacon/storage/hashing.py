"""Stable hashes of values and files."""

import hashlib
import json
from pathlib import Path
from typing import Any


def hash_json(value: Any) -> str:
    """Return 20 hex digits that identify the JSON-serializable `value`, ignoring key order."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def hash_file(path: Path) -> str:
    """Return the SHA-256 hex digest of the file at `path`."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def hash_tree(path: Path) -> dict[str, str]:
    """Return the SHA-256 of each non-hidden file under `path` by relative path ("." for a file)."""
    files = [path] if path.is_file() else sorted(p for p in path.rglob("*") if p.is_file())
    return {
        file.relative_to(path).as_posix(): hash_file(file)
        for file in files
        if not any(part.startswith(".") for part in file.relative_to(path).parts)
    }
