"""The role and row key of each column, from a table's header and its first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from beacon.readers import columns, sections
from beacon.readers.cells import SIDES, format_cell, holds_flags, is_block
from beacon.readers.details import DETAILS
from beacon.readers.identifiers import COHORT_LABEL, REGISTRY_ID, parse_cohorts
from beacon.readers.options import ReaderOptions

type Sample = Sequence[Sequence[Any]]  # the first values of each column
VERSION_ROLES = ("cohort", "updated", "version")
_FLAG_NAME = re.compile(r"(?i)(?:is[ _]?)?((?:in|ex)clusion)(?:[ _]?(?:indicator|flag))?")
# These names also occur with other meanings, so the values decide.
_SECTION_NAMES = ("type", "kind", "category")
_ID_NAMES = ("id", "identifier", "ref", "reference", "code", "name")
_COHORT_NAMES = ("part", "group", "subgroup", "population", "module", "stratum")
_SHORT_COHORT = re.compile(r"(?i)\d?[a-z]?\d?|i+|.*(?:escalation|expansion).*")
_TOPIC = re.compile(
    r"(?i)(?:age|sex|gender|labs?)\b|demograph|laborator|diagnos|disease|medica|treatment|consent"
)


class Schema:
    """The roles and row keys of the columns in `header`, under the reader's `options`.

    Attributes:
        roles: The column index of each role that the header names.
        inferred_roles: The same for roles that only the values show. Their columns also pass
            through unchanged.
        keys: The row key of each column.
        unnamed_keys: The row keys of the columns with a blank name.
        role_keys: The row key of each role.
        title_keys: The row keys of the columns, other than the id, that name a trial.
        block_roles: The role of each column of criteria blocks, by row key.
        flag_side: The side that a true value in the section column states, or "".
        may_split_text: Whether a `text` cell that holds a block may be split.

    Raises:
        BeaconError: If `header` lacks a column that `options.columns` names.
    """

    def __init__(self, header: Sequence[str], options: ReaderOptions) -> None:
        self.header, self._options = list(header), options
        self.roles = columns.map_column_roles(header, options.columns)
        self.has_text = columns.has_text(self.roles)
        for name in options.columns.values():
            if self.has_text and columns.find_column(header, name) is None:
                names = columns.describe_header(header)
                raise options.create_error(
                    f"no column {name!r} (found {names}). Give one of these names."
                )
        # A label applies to its whole row, so labelled text is not split by default.
        is_labelled = "label" in self.roles and not options.keep_names
        self.may_split_text = not is_labelled and "text" not in options.columns
        self.inferred_roles: dict[str, int] = {}
        self._extra_sides: dict[int, str] = {}
        self.assign_keys()

    def assign_keys(self) -> None:
        """Give every column a unique row key, so that none overwrites another."""
        unchanged = DETAILS + VERSION_ROLES + ("label", "date") * self._options.keep_names
        renamed = {index: role for role, index in self.roles.items() if role not in unchanged}
        used = {*renamed.values(), "text", *self.inferred_roles} - {"cohort"}
        header_names = set(self.header)
        suffixes: Counter[str] = Counter()
        self.keys: list[str] = []
        for index, name in enumerate(self.header):
            key = stem = renamed.get(index) or name.strip() or f"column_{index + 1}"
            while index not in renamed and (key in used or (key != stem and key in header_names)):
                suffixes[stem] += 1
                key = f"{stem}_{suffixes[stem] + 1}"
            used.add(key)
            self.keys.append(key)
        self.unnamed_keys = [key for i, key in enumerate(self.keys) if not self.header[i].strip()]
        roles = self.roles | self.inferred_roles
        self.role_keys = {role: self.keys[index] for role, index in roles.items()}
        titles = [self.roles.get("title"), *columns.find_id_columns(self.header)]
        id_index = self.roles.get("trial_id")
        self.title_keys = [self.keys[i] for i in titles if i is not None and i != id_index]
        self.block_roles = {role: role for role in ("criteria", *SIDES) if role in self.roles}
        self.block_roles |= {self.keys[index]: side for index, side in self._extra_sides.items()}
        section_name = self.header[roles["section"]] if "section" in roles else ""
        self.flag_side = _parse_flag_side(section_name)

    @property
    def has_records(self) -> bool:
        """Whether each row holds a trial's blocks, rather than one statement or one section."""
        return {"text", "section"}.isdisjoint(self.roles | self.inferred_roles)

    def infer_roles(self, sample: Sample) -> None:
        """Add the roles that the values in `sample` show, and detect blocks in a `text` column.

        Raises:
            BeaconError: If an inclusion or exclusion column holds flags instead of text, or
                several columns hold sections and disagree.
        """
        roles = self.roles
        if any(side in roles and holds_flags(sample[roles[side]]) for side in SIDES):
            raise columns.create_missing_text_error(self.header, self._options)
        section = self._infer_section_column(sample)
        if section != roles.get("section"):
            roles.pop("section", None)
            self.inferred_roles |= {} if section is None else {"section": section}
        if "text" in roles and self.may_split_text:
            texts = list(filter(None, sample[roles["text"]]))
            if 2 * sum(map(is_block, texts)) > len(texts):
                roles["criteria"] = roles.pop("text")
        unassigned = [i for i in range(len(sample)) if i not in (*roles.values(), section)]
        if roles.keys() & SIDES and not self._options.columns.keys() & SIDES:
            sides = {i: sections.parse_exact_section(self.header[i]) for i in unassigned}
            self._extra_sides = {i: s for i, s in sides.items() if s and _holds_prose(sample[i])}
        texts_by_index = {index: list(map(format_cell, sample[index])) for index in unassigned}
        detectors = {"trial_id": self._infer_id_column, "cohort": self._infer_cohort_column}
        for role, infer in detectors.items():
            if role not in roles and (index := infer(texts_by_index)) is not None:
                self.inferred_roles[role] = index
        self.assign_keys()

    def _infer_section_column(self, sample: Sample) -> int | None:
        header, stated = self.header, self.roles.get("section")
        values = _parse_sections(sample[stated]) if stated is not None else ()
        if "section" in self._options.columns or not set(values).isdisjoint(SIDES):
            return stated
        unassigned = [index for index in range(len(sample)) if index not in self.roles.values()]
        by_values = [index for index in unassigned if sections.holds_sections(sample[index])]
        if len({_parse_sections(sample[index]) for index in by_values}) > 1:
            raise self._options.create_error(
                f"{columns.describe_header([header[i] for i in by_values])} each hold inclusion "
                "and exclusion. Rename one to 'section', or give --column section=NAME."
            )
        by_flags = [i for i in unassigned if _parse_flag_side(header[i]) and holds_flags(sample[i])]
        by_name = [
            index
            for index in columns.find_columns(header, _SECTION_NAMES)
            if index in unassigned
            and not holds_flags(sample[index])
            and any(sections.parse_exact_section(format_cell(cell)) for cell in sample[index])
        ]
        by_name += [index for index in columns.find_columns(header, ["I/E"]) if index in unassigned]
        is_alias = stated is not None and header[stated].strip().lower() != "section"
        is_topic = is_alias and any(map(_TOPIC.match, values))  # a `criterion_type` such as Age
        return next(iter(by_values + by_flags + by_name), None if is_topic else stated)

    def _infer_id_column(self, texts_by_index: dict[int, list[str]]) -> int | None:
        """Return the index of a column of registry ids, or of an `id` that identifies trials."""
        candidates = []
        for index, texts in texts_by_index.items():
            values = list(filter(None, texts))
            if 2 * sum(bool(REGISTRY_ID.fullmatch(value)) for value in values) > len(values):
                return index
            spans_rows = any(above and text in (above, "") for above, text in pairwise(texts))
            if spans_rows or (self.has_records and not all(map(str.isdigit, values))):
                candidates.append(index)
        named = columns.find_columns(self.header, _ID_NAMES)
        return next((index for index in named if index in candidates), None)

    def _infer_cohort_column(self, texts_by_index: dict[int, list[str]]) -> int | None:
        named = columns.find_columns(self.header, _COHORT_NAMES)
        for index, texts in texts_by_index.items():
            values = list(filter(parse_cohorts, texts))
            is_plausible = self.has_records or all(map(_SHORT_COHORT.fullmatch, values))
            has_labels = all(map(COHORT_LABEL.match, values))
            if values and (has_labels or (index in named and is_plausible)):
                return index
        return None


def _parse_flag_side(column_name: str) -> str:
    """Return the side that a true value states under a name such as `is_exclusion`, or ""."""
    return match[1].lower() if (match := _FLAG_NAME.fullmatch(column_name.strip())) else ""


def _parse_sections(cells: Sequence[Any]) -> tuple[str, ...]:
    return tuple(sections.parse_section(format_cell(cell)) for cell in cells)


def _holds_prose(cells: Sequence[Any]) -> bool:
    return not holds_flags(cells) and not any(format_cell(cell).isdigit() for cell in cells)
