"""Parse a vocabulary file. An ambiguous structure is an error."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import yaml

from beacon.errors import BeaconError
from beacon.vocabulary.synonyms import parse_synonym

ENTRY_KEYS = ("names", "kinds", "includes", "except", "signs", "wider", "opposites", "implied")
_SECTIONS = ("words", "modifiers", "diseases", "topics")
_NULLS = ("", "~", "null", "Null", "NULL")
# The comma in "1,25-dihydroxyvitamin D" separates nothing.
_SEPARATOR = re.compile(r"(?<!\d),|,(?!\d)|[;，；、\n]")
_ONE_ITEM_PER_LINE = "Write each synonym on a line of its own, after '- '."


class EntryDefinition(NamedTuple):
    """One disease or topic as a file states it. `lists` is keyed by `ENTRY_KEYS`."""

    name: str
    is_topic: bool
    lists: list[tuple[str, list[str]]]


class VocabularyFile:
    """The content of one YAML file. Repeated keys and further documents add to earlier ones.

    Args:
        path: The file.

    Attributes:
        word_groups: Pairs of interchangeable words and their one-way substitutes.
        modifiers: Words that may appear inside a name.
        entries: Its diseases and topics.

    Raises:
        BeaconError: If the file cannot be read, is empty, or has an unknown or ambiguous shape.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self.word_groups: list[tuple[list[str], list[str]]] = []
        self.modifiers: list[str] = []
        self.entries: list[EntryDefinition] = []
        try:
            content = path.read_bytes()
            # Nodes keep repeated keys, line numbers and text: a gene named NO is not False.
            documents = list(
                yaml.compose_all(content, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
            )
        except OSError as error:
            raise BeaconError(f"Cannot read the vocabulary {path}: {error.strerror}.") from None
        except yaml.YAMLError as error:
            raise BeaconError(f"{path} is not valid YAML in UTF-8. Correct this: {error}") from None
        self._lines = content.replace(b"\0", b"").splitlines()  # YAML may be UTF-16
        for document in documents:
            for section, node in self._read_mapping(document, "the file", _SECTIONS):
                self._read_section(section, node)
        if not (self.word_groups or self.modifiers or self.entries):
            raise BeaconError(f"{path} defines nothing. Add entries under diseases or topics.")

    def _read_section(self, section: str, node: yaml.Node) -> None:
        if section == "modifiers":
            self.modifiers += self._read_synonyms(node, section)
            return
        for name, value in self._read_mapping(node, section):
            if section == "words":
                words = [word.strip() for word in re.split("[|,;]", name) if word.strip()]
                if any(" " in word for word in words):
                    raise self._make_error(
                        value,
                        f"the key {name!r} under words has a space. Join single words with |, "
                        "and list phrases under the `names` of a disease or topic.",
                    )
                self.word_groups.append((words, self._read_synonyms(value, name)))
            else:
                fields = self._read_mapping(value, name, ENTRY_KEYS)
                lists = [(key, self._read_synonyms(v, f"{name}: {key}")) for key, v in fields]
                self.entries.append(EntryDefinition(name, section == "topics", lists))

    def _read_mapping(
        self, node: yaml.Node, location: str, keys: Sequence[str] = ()
    ) -> Iterator[tuple[str, yaml.Node]]:
        if _is_empty(node):
            return
        shape = f"a mapping with the keys {', '.join(keys)}" if keys else "a mapping of names"
        expected = shape + ". Example: {topics: {metal implant: {names: [pacemaker, shrapnel]}}}"
        if not isinstance(node, yaml.MappingNode):
            raise self._make_error(node, f"{location} must be {expected}")
        for key, value in node.value:
            is_name = isinstance(key, yaml.ScalarNode) and parse_synonym(key.value)
            if not (key.value in keys if keys else is_name and key.value not in ENTRY_KEYS):
                name = key.value if isinstance(key, yaml.ScalarNode) else "[...]"
                raise self._make_error(key, f"{location} has the key {name!r}. Make it {expected}")
            if location != "words" and _is_unquoted_list(key):
                raise self._make_error(
                    key, f"{key.value!r} may be several names. Keep one, or put it in quotes."
                )
            yield " ".join(key.value.split()), value

    def _read_synonyms(self, node: yaml.Node, location: str) -> list[str]:
        if _is_empty(node):
            return []
        if isinstance(node, yaml.ScalarNode):
            if self._is_folded_without_commas(node):
                raise self._make_error(
                    node, f"{location} has a line that ends without a comma. {_ONE_ITEM_PER_LINE}"
                )
            texts = [text.strip().removeprefix("- ") for text in _SEPARATOR.split(node.value)]
        elif all(isinstance(item, yaml.ScalarNode) for item in node.value):
            if item := next(filter(_is_unquoted_list, node.value), None):
                raise self._make_error(
                    item,
                    f"{item.value!r} may be one synonym or several. Put it in quotes if it is one. "
                    + _ONE_ITEM_PER_LINE,
                )
            texts = [item.value for item in node.value if not _is_empty(item)]
        else:
            raise self._make_error(
                node, f"{location} must be a list of synonyms, such as [one, another]."
            )
        synonyms = [re.sub(r"\s*\|\s*", "|", text.strip()) for text in texts if text.strip()]
        for synonym in synonyms:
            if synonym.isdecimal() or synonym.count("(") != synonym.count(")") or " / " in synonym:
                raise self._make_error(
                    node,
                    f"{location} has {synonym!r}, which is not one whole synonym. "
                    f"{_ONE_ITEM_PER_LINE} Put it in quotes if it has a comma.",
                )
        return synonyms

    def _is_folded_without_commas(self, node: yaml.ScalarNode) -> bool:
        """YAML joins such lines with a space, which would merge two synonyms."""
        start = node.start_mark.line + (node.style == ">")
        stop = node.end_mark.line + (node.style != ">" or node.end_mark.column > 0)
        lines = [line.strip() for line in self._lines[start:stop] if line.strip()]
        return node.style != "|" and not all(line.endswith((b",", b";")) for line in lines[:-1])

    def _make_error(self, node: yaml.Node, message: str) -> BeaconError:
        return BeaconError(f"{self._path}, line {node.start_mark.line + 1}: {message}")


def _is_empty(node: yaml.Node) -> bool:
    is_plain = isinstance(node, yaml.ScalarNode) and not node.style
    return not node.value or (is_plain and node.value in _NULLS)


def _is_unquoted_list(node: yaml.ScalarNode) -> bool:
    return not node.style and bool(_SEPARATOR.search(node.value))
