"""Determine the trial and section of a table row from the rows above it."""

from collections.abc import Iterator, Mapping, Sequence

from beacon.readers.cells import format_cell
from beacon.readers.details import DETAILS
from beacon.readers.identifiers import is_ditto, is_placeholder, parse_trial_id
from beacon.readers.options import Row
from beacon.readers.origins import Extent, get_criteria

_INHERITED_ROLES = ("condition", "date", "version", "cohort", *DETAILS)


class AmbiguousRowError(Exception):
    """A row without an id may continue the trial `trial_id` above it, or start another."""

    def __init__(self, trial_id: str) -> None:
        super().__init__(
            f"the trial id is blank, and the row may belong to {trial_id} or to another trial. "
            "Write its id, or N/A if it is a trial without one."
        )


class RowContext:
    """Tracks the current trial and section. Call `start_row`, then `finish_row`, for each row.

    Args:
        keys: The row key of each role that the table has.
        name_keys: The row keys of further values that name a trial, such as its title.
        allows_blank_ids: Whether the table may mix statements with and without a trial.
        record_numbers: Numbers for trials without an id, unique among all inputs.
    """

    def __init__(
        self,
        keys: Mapping[str, str],
        name_keys: Sequence[str],
        allows_blank_ids: bool,
        record_numbers: Iterator[int],
    ) -> None:
        self._keys, self._name_keys, self._allows_blank_ids = keys, name_keys, allows_blank_ids
        self._inherited_keys = [keys[role] for role in _INHERITED_ROLES if role in keys]
        self._record_numbers = record_numbers
        self._anonymous_number = 0
        self._first_row: Row = {}  # the last row that stated an id or started a trial
        self._previous_row: Row = {}
        self._first_extent = Extent.PART
        self._id = self._stated_id = self._name = ""
        self._section = self._stated_section = self._previous_section = ""
        self._is_new_trial = self._repeats_id = self._repeats_section = False

    def start_row(self, row: Row, section: str) -> str:
        """Return the section of `row`: `section`, or the one above where that is stated once."""
        previous_id, self._stated_id = self._stated_id, row.get("trial_id", "")
        name = self._get_name(row)
        is_renamed = bool(name) and name != self._name
        if self._stated_id and not is_ditto(self._stated_id):
            is_same = self._stated_id == self._id
            is_restated = previous_id == self._id and not is_renamed
            self._is_new_trial = not (is_same and (is_restated or parse_trial_id(self._id)))
        else:
            self._is_new_trial = is_renamed
        if self._is_new_trial:
            self._name, self._section, self._stated_section = name, "", ""
        self._repeats_section |= bool(section) and section == self._stated_section
        self._stated_section, self._previous_section = section, self._section
        if not (section and is_ditto(section)) and (section or self._repeats_section):
            self._section = section
        return self._section

    def finish_row(self, row: Row, extent: Extent, is_record: bool) -> str:
        """Set the id of `row`, and fill the cells that it inherits from the row above.

        Args:
            row: The row that `start_row` was given, after its criteria were split.
            extent: How much of a trial it holds.
            is_record: Whether it is a trial of its own unless an id or a cohort says otherwise.

        Returns:
            A key that identifies the row's trial within the table, or "" if it has an id.

        Raises:
            AmbiguousRowError: If the row's trial cannot be determined.
        """
        if self._id and not self._is_new_trial and self._is_continuation(row, extent, is_record):
            for key in self._inherited_keys:
                is_shared = key == self._keys.get("cohort") and not self._first_row.get(key)
                if row.get(key) in (None, "") and not is_shared:
                    row[key] = self._previous_row.get(key)
        else:
            is_repeat = bool(self._id) and self._stated_id == self._id
            self._repeats_id = is_repeat or (self._repeats_id and self._allows_blank_ids)
            is_restart = (self._previous_section, self._section) == ("exclusion", "inclusion")
            is_restart = is_restart or self._has_changed(row, "condition")
            if self._stated_id != self._id or (self._id and (self._is_new_trial or is_restart)):
                self._anonymous_number = next(self._record_numbers)
            self._id, self._first_row, self._first_extent = self._stated_id, row, extent
        self._previous_row = row
        if "trial_id" in row:
            row["trial_id"] = parse_trial_id(self._id)
        if row.get("trial_id"):
            return ""
        is_cohort = self._get_text(row, "cohort") and (self._name or not self._stated_id)
        if is_record and row is self._first_row and not is_cohort:
            self._anonymous_number = next(self._record_numbers)
            return f"row {self._anonymous_number}"
        return f"name {self._name}" if self._name else f"row {self._anonymous_number}"

    def repeat_row(self) -> bool:
        """Advance over a statement whose metadata cells equal those of the statement above.

        Returns:
            Whether it has the same trial and section. If False, nothing has changed, and the row
            needs `start_row` and `finish_row`.
        """
        if self._stated_id != self._id or is_ditto(self._id):
            return False
        self._repeats_section |= bool(self._stated_section)
        self._repeats_id |= bool(self._id)
        return True

    def _is_continuation(self, row: Row, extent: Extent, is_record: bool) -> bool:
        if self._stated_id:
            return is_ditto(self._stated_id)
        if self._has_changed(row, "cohort") or self._has_changed(row, "version"):
            return True
        if self._has_changed(row, "condition"):
            return False
        if extent is not Extent.PART and self._first_extent is not Extent.PART:
            has_overlap = not set(get_criteria(row)).isdisjoint(get_criteria(self._first_row))
            if has_overlap or extent is self._first_extent is Extent.WHOLE:
                return False
            if extent is not self._first_extent:
                raise AmbiguousRowError(self._id)
        elif is_record and self._first_extent is Extent.WHOLE:
            raise AmbiguousRowError(self._id)
        if self._repeats_id and not (self._allows_blank_ids or self._get_name(row)):
            raise AmbiguousRowError(self._id)
        return not self._repeats_id or bool(self._get_name(row))

    def _has_changed(self, row: Row, role: str) -> bool:
        value = self._get_text(row, role)
        return bool(value) and value != self._get_text(self._previous_row, role)

    def _get_text(self, row: Row, role: str) -> str:
        return format_cell(row.get(self._keys[role])) if role in self._keys else ""

    def _get_name(self, row: Row) -> str:
        names = (format_cell(row.get(key)).casefold() for key in self._name_keys)
        return "|".join(name for name in names if not is_placeholder(name))
