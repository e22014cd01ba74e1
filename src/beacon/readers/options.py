"""The options, counters and error constructors that every reader shares."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from beacon.errors import BeaconError
from beacon.readers.document_ids import DocumentIds

type Row = dict[str, Any]
DOWNLOAD_ADVICE = (
    "Download the studies as JSON with the field EligibilityCriteria, "
    "or run `beacon fetch --condition TEXT -o studies.jsonl`."
)


class NoCriteriaError(BeaconError):
    """A file omits the criteria. If the input has other files, this one is counted and skipped."""


@dataclass(frozen=True)
class ReaderOptions:
    """The arguments of `read_rows`, and the state that its inputs share.

    Attributes:
        name: The input that is being read, as error messages name it.
        record_numbers: Numbers for trials without an id, unique among all inputs.
        document_ids: The trial ids of the Word files among all inputs.
    """

    name: str
    encoding: str
    columns: Mapping[str, str]
    keep_dates: bool
    keep_names: bool
    details: bool
    dropped: Counter[str]
    record_numbers: Iterator[int] = field(default_factory=lambda: count(1))
    document_ids: DocumentIds = field(default_factory=DocumentIds)

    def create_error(self, message: str, location: str = "") -> BeaconError:
        """Return an error with the input's name, `location` (such as "line 3") and `message`."""
        return BeaconError(f"{self.name}{', ' if location else ''}{location}: {message}")

    def check_length(
        self, length: int, limit: int, subject: str, remedy: str, location: str = ""
    ) -> None:
        """Check that `length`, the number of characters in `subject`, is at most `limit`.

        Raises:
            BeaconError: If it is not. The message includes `location` and `remedy`.
        """
        if length > limit:
            message = f"{subject} is longer than the limit of {limit:,} characters. {remedy}"
            raise self.create_error(message, location)

    @contextmanager
    def translate_errors(self, file_type: str) -> Iterator[None]:
        """Wrap a third-party parser, which can raise almost any exception on damaged bytes.

        Raises:
            BeaconError: For any exception in the block. The message names `file_type`.
        """
        try:
            yield
        except BeaconError:
            raise
        except Exception as error:
            detail = " ".join(str(error).split())[:160]
            raise self.create_error(
                f"the {file_type} is cut off or damaged ({detail}). Download or save it again."
            ) from error
