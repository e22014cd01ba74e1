"""Stream the records of JSON Lines, of a JSON list and of an API page."""

import json
import re
from collections.abc import Iterator
from typing import Any

from beacon.errors import BeaconError
from beacon.readers.limits import MAX_JSON_VALUE_CHARS
from beacon.readers.options import ReaderOptions

PAGE_KEYS = ("studies", "data", "trials")  # under which an API's page lists its records
TOO_DEEP = "the JSON is nested too deeply. Give API v2 studies or flat objects."
_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"[\s\ufeff]*")
_PAGE_START = re.compile(
    rf'\{{\s*("total(Count)?"\s*:\s*\d+\s*,\s*)?"({"|".join(PAGE_KEYS)})"\s*:\s*(?=\[\s*[{{\]])'
)
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
# A syntax error this close to the buffer's end may be a token that the next chunk completes.
_MAX_TOKEN_CHARS = 16


class JsonRecords:
    """Iterates over the top-level values in `chunks`, and streams the items of lists and pages.

    Raises:
        BeaconError: On iteration, if the JSON is malformed, or a value is too long or too deeply
            nested. `options` names the input.
    """

    def __init__(self, chunks: Iterator[str], options: ReaderOptions) -> None:
        self._chunks, self._options = chunks, options
        self._buffer, self._position, self._line = "", 0, 1

    def __iter__(self) -> Iterator[Any]:
        while first := self._skip_whitespace():
            if page := _PAGE_START.match(self._buffer, self._position):
                self._position = page.end()
                yield from self._iter_items()
                # The rest of the page must be well formed too.
                self._discard_consumed()
                self._buffer = '{"studies":[]' + self._buffer
                self._decode_value()
            elif first == "[":
                yield from self._iter_items()
            else:
                yield self._decode_value()

    def _iter_items(self) -> Iterator[Any]:
        self._position += 1
        has_next = self._skip_whitespace() != "]"
        while has_next:
            yield self._decode_value()
            separator = self._skip_whitespace()
            if separator not in (",", "]"):
                raise self._create_syntax_error("Expecting ',' or ']'", self._position)
            has_next = separator == ","
            self._position += has_next
        self._position += 1

    def _decode_value(self) -> Any:
        self._skip_whitespace()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._position)
                if _SURROGATE_ESCAPE.search(self._buffer, self._position, end):
                    json.dumps(value, ensure_ascii=False).encode()  # rejects a lone surrogate
            except json.JSONDecodeError as error:
                at_end = len(self._buffer) - error.pos < _MAX_TOKEN_CHARS
                if not ((at_end or error.msg.startswith("Unterminated")) and self._extend_buffer()):
                    raise self._create_syntax_error(error.msg, error.pos) from error
            except RecursionError:
                raise self._options.create_error(TOO_DEEP) from None
            except ValueError as error:
                detail = "an impossible character or number"
                raise self._create_syntax_error(detail, self._position) from error
            else:
                self._check_size(end - self._position)
                self._position = end
                return value

    def _skip_whitespace(self) -> str:
        """Advance to the next character that is not whitespace, and return it; "" at the end."""
        while True:
            if space := _SPACE.match(self._buffer, self._position):
                self._position = space.end()
            if self._position < len(self._buffer) or not self._extend_buffer():
                return self._buffer[self._position : self._position + 1]

    def _extend_buffer(self) -> bool:
        """Double the unread text, so that parsing a long value again takes linear time in total."""
        unread = len(self._buffer) - self._position
        self._check_size(unread)
        added, size = [], 0
        for chunk in self._chunks:
            added.append(chunk)
            size += len(chunk)
            if size > min(unread, MAX_JSON_VALUE_CHARS - unread):
                break
        if size:
            self._discard_consumed()
            self._buffer += "".join(added)
        return size > 0

    def _discard_consumed(self) -> None:
        self._line += self._buffer.count("\n", 0, self._position)
        self._buffer, self._position = self._buffer[self._position :], 0

    def _check_size(self, size: int) -> None:
        remedy = "Give a list of studies, or one study a line."
        self._options.check_length(size, MAX_JSON_VALUE_CHARS, "one JSON value", remedy)

    def _create_syntax_error(self, detail: str, position: int) -> BeaconError:
        line = self._line + self._buffer.count("\n", 0, position)
        message = f"the JSON is cut off or malformed ({detail}). Download or save it again."
        return self._options.create_error(message, f"line {line}")
