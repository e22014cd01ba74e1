"""Read and decode a byte stream in chunks of bounded size."""

import codecs
import io
from collections.abc import Iterable, Iterator
from typing import IO

from beacon.errors import BeaconError
from beacon.readers.limits import MAX_LINE_CHARS, MAX_PROTOCOL_CHARS
from beacon.readers.options import ReaderOptions

CHUNK_BYTES = 1 << 18
_ENCODING_OPTIONS = "--encoding for commands, source.encoding for training"


def check_encoding(encoding: str) -> None:
    """Check that `encoding` names a text encoding.

    Raises:
        BeaconError: If it does not.
    """
    try:
        "a".encode(encoding)
    except (LookupError, ValueError) as error:
        raise BeaconError(
            f"Unknown text encoding {encoding!r}. "
            f"Give a name such as utf-8, cp1252, utf-16 or gb18030 ({_ENCODING_OPTIONS})."
        ) from error


def read_chunks(stream: IO[bytes], options: ReaderOptions) -> Iterator[bytes]:
    """Yield the bytes of `stream` in chunks of `CHUNK_BYTES`.

    Raises:
        BeaconError: If the read fails. `options` names the input.
    """
    with options.translate_errors("file"):
        while chunk := stream.read(CHUNK_BYTES):
            yield chunk
            if len(chunk) < CHUNK_BYTES:  # one more read would wait for a second Ctrl-D
                return


def decode_chunks(chunks: Iterable[bytes], options: ReaderOptions) -> Iterator[str]:
    """Yield `chunks` decoded with the encoding in `options`, without a byte-order mark.

    Raises:
        BeaconError: If they are binary or in another encoding.
    """
    line = 1
    try:
        for index, chunk in enumerate(codecs.iterdecode(chunks, options.encoding)):
            if "\0" in chunk:
                raise _create_decode_error(options, line + chunk.count("\n", 0, chunk.index("\0")))
            line += chunk.count("\n")
            yield chunk if index else chunk.removeprefix("\ufeff")
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object.count(b"\n", 0, error.start)
        raise _create_decode_error(options, line) from error


def _create_decode_error(options: ReaderOptions, line: int) -> BeaconError:
    return options.create_error(
        f"not {options.encoding} text: the file is binary or in another encoding. Save it as "
        f"UTF-8, or name its encoding, such as cp1252 or utf-16 ({_ENCODING_OPTIONS}).",
        f"line {line}",
    )


def split_lines(chunks: Iterable[str], options: ReaderOptions) -> Iterator[str]:
    """Yield the lines in `chunks`, with their line ends.

    Raises:
        BeaconError: If a line is longer than `MAX_LINE_CHARS`. `options` names the input.
    """
    remainder, line_count = "", 0
    for chunk in chunks:
        *lines, remainder = io.StringIO(remainder + chunk, newline="").readlines() or [""]
        # Only a line that began in an earlier chunk can be too long.
        length, remedy = len(lines[0] if lines else remainder), "Put one row on a line."
        options.check_length(length, MAX_LINE_CHARS, "the line", remedy, f"line {line_count + 1}")
        line_count += len(lines)
        yield from lines
    if remainder:
        yield remainder


def read_text(chunks: Iterable[str], options: ReaderOptions) -> str:
    """Return `chunks` as one string.

    Raises:
        BeaconError: If it is longer than `MAX_PROTOCOL_CHARS`. `options` names the input.
    """
    text = io.StringIO()
    remedy = "Give one trial a file, or a table with a 'text' or 'criteria' column."
    for chunk in chunks:
        text.write(chunk)
        options.check_length(text.tell(), MAX_PROTOCOL_CHARS, "the text", remedy)
    return text.getvalue()
