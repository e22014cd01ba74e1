"""Size limits, far above anything the registry holds. docs/input.md states them."""

MAX_BLOCK_CHARS = 131_072  # also the csv module's own limit for one cell
MAX_LINE_CHARS = 4_000_000
MAX_JSON_VALUE_CHARS = 32_000_000
MAX_XML_CHARS = 32_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_WORKBOOK_PART_BYTES = 500_000_000  # a workbook's strings are held in memory
MAX_DOCUMENT_BYTES = 100_000_000  # a Word file is held in memory
MAX_PROTOCOL_CHARS = 4_000_000
MAX_NESTING = 32
MAX_ARCHIVE_DEPTH = 3
MAX_HEADER_ROWS = 50
