"""Convert a Word file to lines of text, with Markdown markers for headings and lists."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import IO, NamedTuple
from zipfile import ZipFile

from beacon.criteria.headings import parse_heading
from beacon.readers.options import ReaderOptions
from beacon.readers.word.markup import Element, W, get_value, is_mark_removed, parse_part
from beacon.readers.word.runs import ParagraphText
from beacon.readers.word.styles import Styles
from beacon.readers.word.tables import Cell, TableRow, flatten_table

_PART_PATHS = [f"word/{name}.xml" for name in ("document", "styles", "footnotes", "endnotes")]
_BODY_TEXT_OUTLINE_LEVEL = "9"
_MAX_LIST_DEPTH = 8


def read_document_lines(stream: IO[bytes], options: ReaderOptions) -> list[str]:
    """Read the text of a Word file in reading order.

    Args:
        stream: The `.docx` file.
        options: Names the file in errors, and counts the table rows that are dropped.

    Returns:
        One line per paragraph or table row.

    Raises:
        BeaconError: If the file is damaged, or holds content that Word has yet to convert.
    """
    with options.translate_errors("Word file"), ZipFile(stream) as archive:
        document, styles, *note_parts = (
            parse_part(archive.read(path)) if path in archive.namelist() else None
            for path in _PART_PATHS
        )
        body = None if document is None else document.find(f"{W}body")
        if body is None or body.find(f".//{W}altChunk") is not None:
            raise options.create_error(
                "the file is in Strict Open XML, or embeds another document (altChunk). "
                "Open it in Word and save it as 'Word Document (.docx)'."
            )
        notes = {
            (note.tag, note.get(f"{W}id", "")): note
            for part in note_parts
            if part is not None
            for note in part
        }
        return _BlockReader(Styles(styles), notes, options.dropped).read_lines(body)


class _BlockReader(NamedTuple):
    """Reads the paragraphs and tables of a body, a cell, a note or a text box."""

    styles: Styles
    notes: dict[tuple[str, str], Element]
    dropped: Counter[str]

    def read_lines(self, container: Element) -> list[str]:
        """Adjacent tables are merged, since authors often split one at a page break."""
        lines: list[str] = []
        blocks = filter(None, self._read_blocks(container))
        for is_text, group in groupby(blocks, lambda block: isinstance(block, str)):
            items: list = list(group)
            lines += items if is_text else flatten_table(items, self.dropped)
        return lines

    def _read_blocks(self, container: Element) -> Iterator[str | TableRow]:
        pending: list[Element] = []
        for element in container.iterchildren(f"{W}p", f"{W}tbl"):
            if element.tag == f"{W}p":
                pending.append(element)
                if is_mark_removed(element):
                    continue
            yield from self._read_paragraphs(pending)
            pending = []
            yield from map(self._read_row, element.iterchildren(f"{W}tr"))
        yield from self._read_paragraphs(pending)

    def _read_row(self, row: Element) -> TableRow:
        cells: TableRow = []
        start = int(get_value(row, "w:trPr/w:gridBefore") or 0)
        for cell in row.iterchildren(f"{W}tc"):
            stop = start + max(1, int(get_value(cell, "w:tcPr/w:gridSpan") or 1))
            cells.append(Cell(start, stop, self.read_lines(cell)))
            start = stop
        return cells

    def _read_paragraphs(self, paragraphs: list[Element]) -> Iterator[str]:
        """Read `paragraphs` as one, in the format of the first that has text."""
        contents = [ParagraphText(paragraph, self.styles) for paragraph in paragraphs]
        notes = [
            " ".join(self.read_lines(self.notes.pop(reference)))
            for content in contents
            for reference in content.note_references
            if reference in self.notes
        ]
        if text := "".join(content.text for content in contents).strip():
            first = next(p for p, c in zip(paragraphs, contents, strict=True) if c.text.strip())
            line = self._format_line(first, text)
            if line and not line.startswith("#") and not parse_heading(text):
                line, notes = line + "".join(f" ({note})" for note in notes if note), []
            yield line
        yield from notes
        for content in contents:
            for text_box in content.text_boxes:
                yield from self.read_lines(text_box)

    def _format_line(self, paragraph: Element, text: str) -> str:
        styles = self.styles.get_paragraph_styles(paragraph)
        names = [(get_value(style, "w:name") or "").lower() for style in styles] or [""]
        if names[0].startswith("toc"):
            return ""
        single_line = " ".join(text.split())
        heading = re.search(r"heading (\d)", "\n".join(names))
        outline_level = self.styles.get_paragraph_value(paragraph, "w:outlineLvl")
        if heading and outline_level != _BODY_TEXT_OUTLINE_LEVEL:
            return f"{'#' * min(6, int(heading[1]) or 1)} {single_line}"
        if self.styles.get_paragraph_value(paragraph, "w:numPr/w:numId") in (None, "0"):
            return text
        # Word computes list numbers when rendering, so they are not in the text.
        level = int(self.styles.get_paragraph_value(paragraph, "w:numPr/w:ilvl") or 0)
        style_level = int(names[0][-1]) - 1 if names[0][-1:].isdecimal() else 0  # "List Bullet 2"
        return f"{'    ' * min(_MAX_LIST_DEPTH, max(level, style_level))}• {single_line}"
