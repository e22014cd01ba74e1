"""Reader for XML records: ClinicalTrials.gov's legacy studies, and WHO's export."""

from collections.abc import Iterator
from itertools import chain
from typing import Any
from xml.etree.ElementTree import Element, XMLPullParser

from beacon.readers.layouts import TrialReader
from beacon.readers.limits import MAX_NESTING, MAX_XML_CHARS
from beacon.readers.options import ReaderOptions, Row
from beacon.readers.registries import LAYOUTS

_LAYOUTS_BY_TAG = {layout.tag: layout for layout in LAYOUTS.values() if layout.tag}
_REMEDY = "Give records as ClinicalTrials.gov or WHO's ICTRP publishes them."


def read_xml(chunks: Iterator[str], options: ReaderOptions) -> Iterator[Row]:
    """Yield the trials in the XML text in `chunks`, read with `options`.

    Raises:
        BeaconError: If the XML is malformed, exceeds a limit, declares entities or has no study.
    """
    readers: dict[str, TrialReader] = {}
    for number, record in enumerate(_iter_records(chunks, options), 1):
        if record.tag not in readers:
            readers[record.tag] = TrialReader(options, _LAYOUTS_BY_TAG[record.tag])
        yield from readers[record.tag].read_record(_convert_element(record), number)
    if not readers:
        raise options.create_error(f"the XML holds no study. {_REMEDY}")


def _convert_element(element: Element) -> dict[str, Any]:
    """Return the children as JSON values: text, objects, and a list where a tag repeats."""
    fields: dict[str, list[Any]] = {}
    for child in element:
        is_text = not len(child) or (child.text or "").strip() or child[0].tag == "br"
        for line_break in child.iter("br") if is_text else ():
            line_break.text = "\n"
        value = "".join(child.itertext()) if is_text else _convert_element(child)
        fields.setdefault(child.tag, []).append(value)
    return {tag: values[0] if len(values) == 1 else values for tag, values in fields.items()}


def _iter_records(chunks: Iterator[str], options: ReaderOptions) -> Iterator[Element]:
    """Yield the elements that are records, and release each after it is read."""
    parser: Any = XMLPullParser(("start", "end"))
    path: list[Element] = []
    size, tail = 0, ""
    for chunk in chain([next(chunks).lstrip()], chunks, [None]):
        if "<!ENTITY" in tail + (chunk or ""):
            raise options.create_error(f"the XML declares entities. {_REMEDY}")
        size, tail = size + len(chunk or ""), (tail + (chunk or ""))[-8:]
        options.check_length(size, MAX_XML_CHARS, "one XML record", _REMEDY)
        with options.translate_errors("XML"):
            parser.close() if chunk is None else parser.feed(chunk)
            events = list(parser.read_events())
        for event, element in events:
            if event == "start":
                path.append(element)
                if len(path) > MAX_NESTING:
                    raise options.create_error(f"the XML is nested too deeply. {_REMEDY}")
                continue
            path.pop()
            element.tag = element.tag.rpartition("}")[2]  # without its namespace
            if element.tag in _LAYOUTS_BY_TAG:
                yield element
                size = 0
                if path:
                    path[-1].remove(element)
