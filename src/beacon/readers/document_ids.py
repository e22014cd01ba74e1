"""Trial ids for Word files, each of which is one trial."""

import re
from collections import Counter
from collections.abc import Iterable

_SUFFIX = re.compile(r"(?i)\.docx(?:\.gz)?\Z")


class DocumentIds:
    """Assigns each file its name without the suffix, prefixed by directories until it is unique."""

    def __init__(self) -> None:
        self._paths: set[str] = set()
        self._candidate_counts: Counter[str] = Counter()

    def register_paths(self, paths: Iterable[str]) -> None:
        """Record the Word files among `paths`, before any of them is read."""
        for path in set(filter(_SUFFIX.search, paths)) - self._paths:
            self._paths.add(path)
            self._candidate_counts.update(map(str.casefold, _list_candidates(path)))

    def get_id(self, path: str) -> str:
        """Return the id for `path`, or "" if it was not registered, as for standard input."""
        if path not in self._paths:
            return ""
        counts = self._candidate_counts
        return next((name for name in _list_candidates(path) if counts[name.casefold()] == 1), path)


def _list_candidates(path: str) -> list[str]:
    parts = re.split(r"[/\\:]", _SUFFIX.sub("", path))  # a zip's member is "archive.zip:member"
    return ["/".join(parts[start:]) for start in reversed(range(len(parts)))]
