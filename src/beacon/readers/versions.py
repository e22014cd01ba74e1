"""Find the duplicates and the earlier versions among the records of one trial."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import combinations, product
from operator import attrgetter

from beacon.errors import BeaconError
from beacon.readers.cells import SIDES
from beacon.readers.identifiers import is_placeholder, parse_cohorts
from beacon.readers.options import Row
from beacon.readers.origins import Extent, Origin, get_criteria
from beacon.readers.sections import SECTIONS
from beacon.text.dates import parse_date_range

OLDER_RECORD = "older record of a trial"
DUPLICATE_RECORD = "duplicate record of a trial"
MAX_RECORDS = 1000  # distinct records of one trial and cohort, which are compared pairwise
_VERSION = re.compile(r"(?:[a-z]{1,9}[ .#]*){0,3}(\d{1,6}(?:\.\d{1,6})*)|(?:\w+[ .]+)?([a-z])")
_IGNORED_CHARACTERS = re.compile(r"[^\w<>=≤≥+]+")
_get_version_key = attrgetter("source", "updated", "version")

type DateOrders = Mapping[str, set[bool]]  # the `day_first` values that each source needs


@dataclass
class Record:
    """Rows that form one version of a trial, or of one of its cohorts or sections."""

    origins: list[Origin]
    criteria: set[tuple[str, str]]
    conditions: set[str]
    dropped_sections: set[str] = field(default_factory=set)
    drop_reason: str = ""

    @property
    def origin(self) -> Origin:
        """The origin of the first rows."""
        return self.origins[0]

    @property
    def sections(self) -> set[str]:
        """The sections that the record covers, which is all unless it is a part of a trial."""
        stated = {section for section, _ in self.criteria}
        return stated if self.origin.extent is Extent.PART else set(SECTIONS)

    @property
    def is_complete(self) -> bool:
        """Whether the record covers inclusion and exclusion."""
        return self.sections >= set(SIDES)

    def select_criteria(self, sections: set[str]) -> set[tuple[str, str]]:
        """Return the record's (section, normalized text) pairs in `sections`."""
        return {criterion for criterion in self.criteria if criterion[0] in sections}


def find_dropped_records(rows: Mapping[Origin, list[Row]], date_orders: DateOrders) -> list[Record]:
    """Return the records of one trial that are wholly or partly duplicated or superseded.

    Args:
        rows: All rows of the trial, by origin.
        date_orders: What the unambiguous dates of each source show about its ambiguous ones.

    Raises:
        BeaconError: If two records differ and neither is shown to be the earlier.
    """
    dropped = []
    by_cohort: dict[frozenset[str], list[Record]] = {}
    seen: set[tuple[str, str]] = set()
    for origin, group in rows.items():
        trial_id = group[0]["trial_id"]
        record = _make_record(origin, group)
        content = origin.source, repr([origin.cohort, origin.updated, group])
        if content in seen:
            record.dropped_sections, record.drop_reason = set(SECTIONS), DUPLICATE_RECORD
            dropped.append(record)
            continue
        seen.add(content)
        _add_record(by_cohort.setdefault(parse_cohorts(origin.cohort), []), record, trial_id)
    for records in by_cohort.values():
        unordered = []
        for first, second in combinations(records, 2):
            if _is_earlier(first.origin, second.origin, date_orders):
                _supersede_record(first, second)
            elif _is_earlier(second.origin, first.origin, date_orders):
                _supersede_record(second, first)
            else:
                unordered.append((first, second))
        for first, second in unordered:
            _reconcile_records(first, second, trial_id)
        dropped += [record for record in records if record.dropped_sections]
    return dropped


def _make_record(origin: Origin, rows: list[Row]) -> Record:
    criteria = {
        (section, _IGNORED_CHARACTERS.sub("", text.casefold()))
        for row in rows
        for section, text in get_criteria(row)
    }
    conditions = {name for row in rows for name in (row.get("condition") or "").lower().split("|")}
    return Record([origin], criteria, conditions - {""})


def _add_record(records: list[Record], record: Record, trial_id: str) -> None:
    """Merge `record` into one of the same table and version that it does not overlap, or append."""
    origin = record.origin
    for other in records if origin.extent < Extent.WHOLE else ():
        is_same_version = _get_version_key(origin) == _get_version_key(other.origin)
        if is_same_version and other.criteria.isdisjoint(record.criteria):
            other.origins.append(origin)
            other.criteria |= record.criteria
            return
    records.append(record)
    if len(records) > MAX_RECORDS:
        raise BeaconError(
            f"{origin.source}: over {MAX_RECORDS:,} records have the id {trial_id!r}. "
            "Give the column of trial ids with --column trial_id=NAME."
        )


def _supersede_record(older: Record, newer: Record) -> None:
    sections = older.sections & newer.sections
    if older.origin.source == newer.origin.source:
        has_overlap = not older.criteria.isdisjoint(newer.criteria)
        if has_overlap or (older.is_complete and newer.is_complete):
            sections = older.sections
        elif newer.origin.extent is Extent.PART and older.origin.version == newer.origin.version:
            return  # each statement has a date of its own
    if older.select_criteria(sections):
        older.dropped_sections |= sections
        older.drop_reason = OLDER_RECORD


def _reconcile_records(first: Record, second: Record, trial_id: str) -> None:
    """Handle two unordered records: drop a copy, keep complements, and raise on a conflict."""
    if first.origin.is_labelled or second.origin.is_labelled:
        return  # curation counts repeated and conflicting labels
    sections = (first.sections & second.sections) - first.dropped_sections - second.dropped_sections
    left, right = first.select_criteria(sections), second.select_criteria(sections)
    extents = first.origin.extent, second.origin.extent
    is_same_source = first.origin.source == second.origin.source
    if left == right:
        # In one table, the rows differ in another column, such as a site.
        for kept, copy in ((first, second), (second, first)):
            if left and not is_same_source and copy.conditions <= kept.conditions:
                copy.dropped_sections |= sections
                copy.drop_reason = copy.drop_reason or DUPLICATE_RECORD
                return
    elif Extent.COUNTRY not in extents and (left & right or Extent.PART not in extents):
        raise BeaconError(
            f"Trial {trial_id} has different criteria in {_describe_origin(first.origin)} and "
            f"{_describe_origin(second.origin)}, and neither is shown to be the earlier version. "
            "Remove one, or distinguish them in a column `updated` (YYYY-MM-DD), `version` or "
            "`cohort`. Name an existing column with --column, as in --column cohort=NAME."
        )


def _describe_origin(origin: Origin) -> str:
    fields = {"updated": origin.updated, "version": origin.version}
    stated = [f"{name} {value[:40]!r}" for name, value in fields.items() if value]
    return ", ".join(filter(None, [origin.source, origin.record, *stated]))


def _is_earlier(first: Origin, second: Origin, date_orders: DateOrders) -> bool:
    """Return whether the version or the date is earlier, and the other does not contradict it."""

    def has_evidence(older: Origin, newer: Origin) -> bool:
        return _has_lower_version(older, newer) or _has_earlier_date(older, newer, date_orders)

    return has_evidence(first, second) and not has_evidence(second, first)


def _has_lower_version(first: Origin, second: Origin) -> bool:
    left, right = _parse_version(first.version), _parse_version(second.version)
    return left is not None and right is not None and left < right


def _parse_version(text: str) -> tuple[int, ...] | None:
    text = text.casefold()
    if text.startswith(("original", "initial")):
        return ()
    if re.fullmatch(r"\d{4}-\d\d-\d\d( 00:00:00)?", text):
        return tuple(map(int, text[:10].split("-")))
    match = _VERSION.fullmatch(text)
    if not match or is_placeholder(text) or re.search(r"\d\.\d+\.\d{4}", text):
        return None
    if match[2]:
        return (ord(match[2]),)
    return tuple(map(int, re.sub(r"(\.0+)+$", "", match[1]).split(".")))


def _has_earlier_date(first: Origin, second: Origin, date_orders: DateOrders) -> bool:
    """Return whether `first` is earlier under each day-month order that the sources allow."""
    orders = (date_orders.get(origin.source) or {True, False} for origin in (first, second))
    is_consistent = first.source == second.source and len(date_orders.get(first.source, ())) < 2
    comparisons = [
        left[1] < right[0]
        for first_order, second_order in product(*orders)
        if (first_order == second_order or not is_consistent)
        and (left := parse_date_range(first.updated, first_order))
        and (right := parse_date_range(second.updated, second_order))
    ]
    return bool(comparisons) and all(comparisons)
