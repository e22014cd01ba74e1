"""Readers for prose: a Word or pasted protocol, and the EU register's text download."""

import re
from collections.abc import Iterator
from typing import IO

from beacon.criteria.headings import parse_heading
from beacon.criteria.protocol import extract_criteria_chapters
from beacon.readers.layouts import TrialReader
from beacon.readers.limits import MAX_PROTOCOL_CHARS
from beacon.readers.options import NoCriteriaError, ReaderOptions, Row
from beacon.readers.registries import LAYOUTS, Layout
from beacon.readers.sections import parse_name_hints
from beacon.readers.text import read_text, split_lines
from beacon.readers.word import read_document_lines

_PASTED_LAYOUT = Layout({"criteria": ["criteria"]})
_WORD_LAYOUT = Layout({"trial_id": ["trial_id"], "criteria": ["criteria"]})
_EU_ID = "EudraCT Number"
_EU_LAYOUT = LAYOUTS["EU Clinical Trials Register"]
_EU_START = re.compile(r"(?:\A|[\r\n])[ \t]*EudraCT\sNumber:")
_EU_MARKER = re.compile(r"[\r\n][ \t]*(?:Trial Status:|Sponsor Protocol Number:|[A-F]\.\d)")
# "E.3 Principal inclusion criteria: ...", or a heading such as "E.5 End points".
_EU_FIELD = re.compile(r"\s*(?:[A-H]\.\d[\d.]*|[A-P]\.)\s+([A-Z][^:]*)(:?)(.*)", re.DOTALL)
_EU_AFTER_CRITERIA = re.compile(r"\s*(?:E\.[3-9]\b|F\.\d\.\d|F\. Population)")
_MAX_WORDS_WITHOUT_HEADING = 1000


def read_protocol(text: str, options: ReaderOptions) -> Iterator[Row]:
    """Yield the criteria in the protocol `text` as one trial, read with `options`.

    Raises:
        BeaconError: If the criteria are longer than `MAX_BLOCK_CHARS`.
    """
    trial_id = options.document_ids.get_id(options.name)
    record = {"trial_id": trial_id, "criteria": extract_criteria_chapters(text, options.dropped)}
    # inclusion.docx names a section of a trial, not a trial.
    has_id = trial_id and not parse_name_hints(options.name, "").is_section_exact
    return TrialReader(options, _WORD_LAYOUT if has_id else _PASTED_LAYOUT).read_record(record, 1)


def read_word(stream: IO[bytes], options: ReaderOptions) -> Iterator[Row]:
    """Read a Word protocol as one trial.

    Args:
        stream: The `.docx` file.
        options: The reader options.

    Returns:
        One row per criterion.

    Raises:
        BeaconError: If the file is damaged, or is long and has no heading of criteria.
    """
    lines = read_document_lines(stream, options)
    # A blank line keeps a paragraph from being joined to the previous one as a wrapped row.
    text = read_text(("\n" * line[0].isupper() + f"{line}\n" for line in lines), options)
    has_heading = any(parse_heading(line.lstrip("#0123456789. \t")) for line in lines)
    if not has_heading and len(text.split()) > _MAX_WORDS_WITHOUT_HEADING:
        raise NoCriteriaError(
            f"{options.name}: no heading such as 'Inclusion Criteria' says where the criteria "
            "are. Add one, or paste the criteria into a text file."
        )
    return read_protocol(text, options)


def is_eu_register(head: str) -> bool:
    """Return whether `head` is the start of a download from the EU Clinical Trials Register."""
    return bool(_EU_START.search(head, 0, 4000) and _EU_MARKER.search(head, 0, 8000))


def read_eu_register(chunks: Iterator[str], options: ReaderOptions) -> Iterator[Row]:
    """Yield the trials in `chunks`, the text of an EU register download, read with `options`.

    Raises:
        NoCriteriaError: If the download is a summary, which has no criteria.
        BeaconError: If a record is too long.
    """
    reader, has_criteria = TrialReader(options, _EU_LAYOUT), False
    for number, record in enumerate(_iter_eu_records(split_lines(chunks, options), options), 1):
        for row in reader.read_record(record, number):
            has_criteria = True
            yield row
    if not has_criteria:
        raise NoCriteriaError(
            f"{options.name}: the EU register's summary leaves the criteria out. "
            "Download the trials again with 'Full Trial Details' as the content."
        )


def _iter_eu_records(lines: Iterator[str], options: ReaderOptions) -> Iterator[dict[str, str]]:
    """Yield each trial's fields. A field ends at the next; a repeated field is a translation."""
    field_names = {path.lower(): path for paths in _EU_LAYOUT.paths.values() for path in paths}
    fields: dict[str, list[str]] = {}
    current_field, size = "", 0
    for line in (line.replace("\xa0", " ") for line in lines):
        match = _EU_FIELD.match(line)
        name, colon, value = match.groups() if match else line.strip().partition(":")
        if name == _EU_ID and not match and fields:
            yield {key: "".join(parts).strip() for key, parts in fields.items()}
            fields, size = {}, 0
        in_criteria = current_field.endswith("criteria") and name != _EU_ID
        # Criteria have list markers of their own, such as "A. Adults".
        if (in_criteria and not _EU_AFTER_CRITERIA.match(line)) or not (match or colon):
            name, value = current_field, line
        else:
            name = field_names.get(name.strip().lower(), "") if colon else ""
            if name in fields and name.endswith("criteria"):
                options.dropped["criteria repeated in another language"] += 1
            name = "" if name in fields else name
            current_field = name if match else ""  # the summary's fields have one line each
        if name:
            size += len(value)
            trial_id = fields.get(_EU_ID, [""])[0].strip()
            options.check_length(size, MAX_PROTOCOL_CHARS, "the text", "Split it up.", trial_id)
            fields.setdefault(name, []).append(value)
    yield {key: "".join(parts).strip() for key, parts in fields.items()}
