"""Read a Word file as Word displays it with all tracked changes accepted."""

from beacon.readers.word.blocks import read_document_lines

__all__ = ["read_document_lines"]
