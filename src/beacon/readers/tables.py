"""Convert a table's cells to rows, for every file format."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from beacon.readers import sections
from beacon.readers.blocks import split_blocks
from beacon.readers.cells import SIDES, format_cell, is_block, parse_flag, parse_names, parse_text
from beacon.readers.columns import create_missing_text_error
from beacon.readers.context import AmbiguousRowError, RowContext
from beacon.readers.details import DETAILS, normalize_details
from beacon.readers.identifiers import parse_trial_id
from beacon.readers.limits import MAX_BLOCK_CHARS
from beacon.readers.options import ReaderOptions, Row
from beacon.readers.origins import CRITERIA, ORIGIN, Extent, Origin, get_criteria
from beacon.readers.schema import VERSION_ROLES, Schema

type NumberedCells = Iterator[tuple[int, list[Any]]]
EMPTY_TEXT = "empty text"
OUTPUT_COLUMNS = ["trial_id", "condition", "section", "text"]
_SAMPLE_SIZE = 100
_METADATA_KEYS = {"trial_id", "condition", "section", "cohort", "record", ORIGIN, *DETAILS}


class Table:
    """Converts the cells below one header to rows for `assemble_trials`.

    Args:
        header: The column names.
        options: The reader options.
        unit: What error messages call a row, such as "line".
        extent: Given if each row is a registry's record of a trial, or a document.
        sheet: The name of the worksheet, if the table is one.

    Raises:
        BeaconError: If `header` lacks a column that `options.columns` names.
    """

    def __init__(
        self,
        header: Sequence[str],
        options: ReaderOptions,
        unit: str,
        extent: Extent | None = None,
        sheet: str = "",
    ) -> None:
        self.schema = Schema(header, options)
        self._options, self._unit, self._extent, self._sheet = options, unit, extent, sheet
        self._source = f"{options.name}, sheet {sheet!r}" if sheet else options.name
        self._hints = sections.NameHints(self._source)
        self._is_assembled = {"record", *DETAILS} <= set(header)  # by `read_criteria`
        self._is_sampled = False
        self._context: RowContext | None = None
        # Adjacent statements mostly repeat their metadata cells, which are then parsed only once.
        self._metadata_keys: set[str] = set()
        self._cached_cells: list[Any] | None = None
        self._cached_metadata: Row = {}

    def apply_name_hints(self) -> None:
        """Take the section and cohort of rows that state none from the sheet or file name."""
        self._hints = sections.parse_name_hints(self._options.name, self._sheet)

    def read_rows(self, numbered_cells: NumberedCells) -> Iterator[Row]:
        """Yield a row for each (row number, cells) pair in `numbered_cells` that holds criteria.

        Raises:
            BeaconError: If the table has no text or criteria column, or a row cannot be parsed.
        """
        header = self.schema.header
        if not self.schema.has_text:
            raise create_missing_text_error(header, self._options)
        head = [] if self._is_sampled else list(islice(numbered_cells, _SAMPLE_SIZE))
        self._is_sampled |= bool(head)
        if sample := list(zip(*(cells for _, cells in head if cells != header), strict=False)):
            self.schema.infer_roles(sample)
            self._create_context()
        for number, cells in chain(head, numbered_cells):
            if row := self.parse_row(cells, number):
                yield row

    def _create_context(self) -> None:
        schema, role_keys = self.schema, self.schema.role_keys
        self.apply_name_hints()
        if schema.has_records and "trial_id" in role_keys and not self._hints.is_section_exact:
            self._hints = self._hints._replace(section="")  # as in hiv_exclusion.csv
        allows_blank_ids = "label" in role_keys or schema.header[:4] == OUTPUT_COLUMNS
        numbers = self._options.record_numbers
        self._context = RowContext(role_keys, schema.title_keys, allows_blank_ids, numbers)
        keys = {key for role, key in role_keys.items() if role not in ("text", "label")}
        keys.update(schema.title_keys, schema.inferred_roles)
        self._metadata_keys = keys | _METADATA_KEYS.intersection(schema.keys)

    def parse_row(self, cells: list[Any], number: int) -> Row | None:
        """Return the row for `cells`, which are row `number`, or None if they hold no criterion.

        Raises:
            BeaconError: If a cell is not text, or the row's section or trial is unknown.
        """
        schema = self.schema
        if self._extent is None and not any(cells) and all(cell in (None, "") for cell in cells):
            self._options.dropped["empty row"] += 1
            return None
        if cells == schema.header and len(cells) > 1:
            self._options.dropped["repeated header"] += 1
            return None
        if len(cells) > len(schema.header):  # a sheet's header stops at its last named column
            schema.header += [""] * (len(cells) - len(schema.header))
            schema.assign_keys()
        row = dict(zip(schema.keys, cells, strict=False))
        for key in schema.unnamed_keys:  # mostly from a stray separator, so kept only with data
            if row.get(key) in (None, ""):
                row.pop(key, None)
        for role, index in schema.inferred_roles.items():
            if role != "cohort":
                row[role] = cells[index]
        metadata_cells = [row.get(key) for key in self._metadata_keys]
        if metadata_cells == self._cached_cells and self._apply_cached_metadata(row):
            return row
        self._cached_cells = None
        location = f"{f'sheet {self._sheet!r}, ' if self._sheet else ''}{self._unit} {number}"
        try:
            row = self._parse_values(row, location, number)
        except TypeError as error:
            raise self._options.create_error(
                f"a {error} value stands where text belongs. Store it as text, or give the "
                "path to the text with --column, as in --column criteria=eligibility.text.",
                location,
            ) from error
        except AmbiguousRowError as error:
            raise self._options.create_error(str(error), location) from None
        if not (row["text"] or row.get(CRITERIA)):
            return None
        for section, _ in get_criteria(row):
            if section not in sections.SECTIONS:
                raise self._options.create_error(
                    f"the section {section[:60]!r} is not recognised. Use inclusion, exclusion or "
                    "unknown, or rename the column if it does not hold sections.",
                    location,
                )
        if self._options.details:
            row = self._add_details(row)
        # Only text is compared: 1 equals True, but they parse differently.
        if CRITERIA not in row and set(map(type, metadata_cells)) <= {str, type(None)}:
            self._cached_cells = metadata_cells
            self._cached_metadata = {key: row[key] for key in row if key in _METADATA_KEYS}
        return row

    def _apply_cached_metadata(self, row: Row) -> bool:
        """Complete `row` like the one above, and return True, unless it needs full parsing."""
        text, metadata = row["text"], self._cached_metadata
        if not (isinstance(text, str) and 0 < len(statement := text.strip()) <= MAX_BLOCK_CHARS):
            return False
        if self._is_heading(text) or self._is_block(text, metadata.get("section")):
            return False
        if not (self._context and self._context.repeat_row()):
            return False
        row["text"] = statement
        row.update(metadata)
        return True

    def _is_heading(self, cell: Any) -> bool:
        is_short = self.schema.may_split_text and isinstance(cell, str) and len(cell) < 40
        return is_short and "clusion" in cell.lower() and bool(sections.parse_exact_section(cell))

    def _is_block(self, cell: Any, section: Any) -> bool:
        if section and isinstance(cell, str) and "\n" not in cell and cell[:1] != "[":
            return False
        return isinstance(cell, list) or (self.schema.may_split_text and is_block(cell))

    def _parse_values(self, row: Row, location: str, number: int) -> Row:
        for key in "trial_id", "condition":
            if key in row:
                row[key] = parse_names(row[key])
        if self._extent is None or self._hints.section:
            self._resolve_section(row)
        extent, is_record = Extent.PART, False
        if self.schema.block_roles or self._is_block(row.get("text"), row.get("section")):
            block_roles = self.schema.block_roles or {"text": "criteria"}
            row, extent, is_record = split_blocks(row, block_roles, self._options, location)
            extent = self._extent if self._extent and is_record else extent
        elif text := parse_text(row.get("text")).strip():
            row["text"], remedy = text, "Split it up."
            self._options.check_length(len(text), MAX_BLOCK_CHARS, "the text", remedy, location)
        else:
            self._options.dropped["heading row" if CRITERIA in row else EMPTY_TEXT] += 1
            row["text"] = ""
        row[ORIGIN] = self._create_origin(row, extent, is_record, number)
        return row

    def _resolve_section(self, row: Row) -> None:
        cell = row.get("section")
        if isinstance(cell, list):  # one section for each item of a list of criteria
            if self._context:
                self._context.start_row(row, "")
            return
        if self.schema.flag_side and (flag := parse_flag(cell)) is not None:
            cell = SIDES[flag != (self.schema.flag_side == "inclusion")]
        section = sections.parse_section(cell)
        if not section and self._is_heading(row.get("text")):
            section, row["text"], row[CRITERIA] = sections.parse_exact_section(row["text"]), "", []
        if self._context:
            section = self._context.start_row(row, section)
        if (section := section or self._hints.section) or "section" in row:
            row["section"] = section

    def _resolve_trial(self, row: Row, extent: Extent, is_record: bool) -> str:
        """Normalize the id of `row`. Return a key for its trial, or "" if it has an id."""
        if self._context and not self._is_assembled:
            return self._context.finish_row(row, extent, is_record)
        if "trial_id" in row:
            trial_id = row["trial_id"] = parse_trial_id(row["trial_id"])
            if self._hints.section and not is_record and sections.split_section_name(trial_id)[0]:
                row["trial_id"] = ""  # a file name such as exclusion.txt names no trial
        record_number = next(self._options.record_numbers) if is_record else 0
        return "" if row.get("trial_id") else f"row {record_number}"

    def _create_origin(self, row: Row, extent: Extent, is_record: bool, number: int) -> Origin:
        key, record = self._resolve_trial(row, extent, is_record), ""
        role_keys = self.schema.role_keys
        cohort, updated, version = [
            format_cell(row.get(role_keys[role])) if role in role_keys else ""
            for role in VERSION_ROLES
        ]
        if self._extent is not None:
            row.pop("updated", None)
            if "date" in row:
                row["date"] = parse_text(row["date"]).strip()
        if self._is_assembled:
            key = record = f"record {format_cell(row['record'])}"
        elif extent is not Extent.PART or len(row.get(CRITERIA, ())) > 1:
            record = f"{self._unit} {number}"
        if key:
            scope = self._source if is_record and not self._hints.cohort else self._hints.scope
            key = f"{scope}\n{key}\n{updated}\n{version}"
        cohort, is_labelled = cohort or self._hints.cohort, "label" in role_keys
        return Origin(self._source, record, extent, key, cohort, updated, version, is_labelled)

    def _add_details(self, row: Row) -> Row:
        origin, role_keys = row[ORIGIN], self.schema.role_keys
        texts = {role: format_cell(row.get(role_keys[role])) for role in role_keys.keys() & DETAILS}
        details = normalize_details(row.get("trial_id", ""), texts | {"updated": origin.updated})
        if origin.cohort or "cohort" in row:
            details["cohort"] = origin.cohort
        return row | details
