"""Reader for JSON records, which are a registry's studies or the rows of a table."""

from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache, partial
from itertools import groupby, takewhile
from typing import Any

from beacon.errors import BeaconError
from beacon.readers.columns import create_missing_text_error
from beacon.readers.json_values import PAGE_KEYS, TOO_DEEP, JsonRecords
from beacon.readers.layouts import TrialReader
from beacon.readers.limits import MAX_NESTING
from beacon.readers.options import ReaderOptions, Row
from beacon.readers.registries import LAYOUTS, detect_layout, get_nested_value, iter_text_paths
from beacon.readers.tables import EMPTY_TEXT, Table

type Record = dict[str, Any]
_MAX_LISTED_PATHS = 12


def read_json(chunks: Iterator[str], options: ReaderOptions) -> Iterator[Row]:
    """Yield the rows of the JSON or JSON Lines text in `chunks`, read with `options`.

    Raises:
        BeaconError: If the JSON is malformed or too deeply nested, or no record has criteria.
    """
    get_table = lru_cache(maxsize=64)(partial(Table, options=options, unit="record"))
    get_reader = cache(lambda name: TrialReader(options, LAYOUTS[name]))
    textless_record, has_table = None, False
    # A run of records with one layout, or with the same keys, is one table.
    for kind, run in groupby(_iter_records(chunks, options), key=lambda entry: entry[0]):
        if isinstance(kind, str):
            has_table = True
            for _, number, record in run:
                yield from get_reader(kind).read_record(record, number)
        elif (table := get_table(kind)).schema.has_text:
            has_table = True
            yield from table.read_rows((number, list(record.values())) for _, number, record in run)
        else:  # writers often omit the key of an empty value
            for _, _, textless_record in run:  # noqa: B007
                options.dropped[EMPTY_TEXT] += 1
    if textless_record is not None and not has_table:
        raise _create_layout_error(textless_record, options)


def _iter_records(
    chunks: Iterator[str], options: ReaderOptions
) -> Iterator[tuple[str | tuple[str, ...], int, Record]]:
    """Yield each record after its kind (its layout's name, or else its keys) and its number."""
    paths = list(options.columns.values())
    has_paths = any("." in path for path in paths)
    for number, record in enumerate(_iter_values(chunks, options), 1):
        if not isinstance(record, dict):
            message = "not a JSON object. Give API v2 studies, or objects with a 'text' key."
            raise options.create_error(message, f"record {number}")
        if not has_paths and (layout := detect_layout(record)):
            yield layout, number, record
        elif not _is_shallow(record, MAX_NESTING + 1):
            raise options.create_error(TOO_DEEP, f"record {number}")
        else:
            for flat in _select_paths(record, paths) if has_paths else [_flatten_criteria(record)]:
                yield tuple(flat), number, flat


def _iter_values(chunks: Iterator[str], options: ReaderOptions) -> Iterator[Any]:
    for value in JsonRecords(chunks, options):
        # `JsonRecords` does not stream a page whose keys are in another order.
        pages = map(value.get, PAGE_KEYS) if isinstance(value, dict) and "text" not in value else ()
        page = next((page for page in pages if isinstance(page, list)), [None])
        yield from page if all(isinstance(item, dict) for item in page) else [value]


def _flatten_criteria(record: Record) -> Record:
    """Convert criteria given as {"inclusion": ..., "exclusion": ...} to columns."""
    for key in ("criteria", "eligibility", "eligibility_criteria", "eligibilityCriteria"):
        if isinstance(inner := record.get(key), dict) and "text" not in record:
            rest = {name: value for name, value in record.items() if name != key}
            return rest | {f"{key}.{name}": value for name, value in inner.items()}
    return record


def _select_paths(record: Record, paths: list[str]) -> Iterator[Record]:
    """Yield the flat values and those at `paths`. Paths into one list give a record per item."""
    # `JsonRecords` has already removed the key of a page.
    inner = [p.partition(".")[2] if _starts_with_page_key(p, record) else p for p in paths]
    levels = zip(*(path.split(".")[:-1] for path in inner), strict=False)
    parent = ".".join(keys[0] for keys in takewhile(lambda keys: len(set(keys)) == 1, levels))
    if all(path in record for path in inner):
        parent = ""
    suffixes = [path[len(parent) :].lstrip(".") for path in inner]
    items = get_nested_value(record, parent, {})
    for item in items if isinstance(items, list) else [items]:
        values = [get_nested_value(item, suffix, {}) for suffix in suffixes]
        if any(value is not None for value in values):
            merged = record | item if isinstance(item, dict) else record
            flat = {k: v for k, v in merged.items() if _is_flat(v) and k not in suffixes}
            yield flat | dict(zip(paths, values, strict=True))
        else:
            yield record


def _starts_with_page_key(path: str, record: Record) -> bool:
    first = path.partition(".")[0]
    return first in PAGE_KEYS and first not in record


def _is_flat(value: Any) -> bool:
    return _is_shallow(value, 1) and not isinstance(value, dict)


def _is_shallow(value: Any, depth: int) -> bool:
    if not isinstance(value, dict | list):
        return True
    children = value.values() if isinstance(value, dict) else value
    return depth > 0 and all(isinstance(c, str) or _is_shallow(c, depth - 1) for c in children)


def _create_layout_error(record: Record, options: ReaderOptions) -> BeaconError:
    if all(map(_is_flat, record.values())):
        return create_missing_text_error(list(record), options)
    lengths: Counter[str] = Counter()
    for path, length in iter_text_paths(record):
        lengths[path[:200]] += length
    longest = [path for path, _ in lengths.most_common(_MAX_LISTED_PATHS)]
    location = f" at {' or '.join(options.columns.values())}" if options.columns else ""
    return options.create_error(
        f"no text or criteria column{location} in this nested JSON. It has text at "
        f"{', '.join(longest) or 'no path'}. Name the paths, as in "
        f"--column criteria={next(iter(longest), 'PATH')} --column trial_id=PATH."
    )
