"""Find a trained question by name. `beacon ask` imports this module, so its imports are lazy."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from beacon.errors import BeaconError

if TYPE_CHECKING:
    from beacon.review.topic import TrainedTopic

QUESTION_DIRECTORY = Path("questions")
MAX_NAME_LENGTH = 60
_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*%]|^\.')  # in a file name


def get_question_path(name: str) -> Path:
    """Return the relative path of the store of question `name`, ignoring case and spacing.

    Raises:
        BeaconError: If `name` is blank or longer than `MAX_NAME_LENGTH`.
    """
    normalized = " ".join(name.lower().split())
    stem = _UNSAFE.sub(lambda match: f"%{ord(match[0]):02x}", normalized)
    if not 0 < len(normalized) <= MAX_NAME_LENGTH:
        raise BeaconError(f"Give the question a name of 1 to {MAX_NAME_LENGTH} characters.")
    return QUESTION_DIRECTORY / f"{stem}.sqlite"


def load_trained_topic(name: str) -> TrainedTopic | None:
    """Load the question `name` from the working directory.

    Returns:
        Its topic, or None if there is no such store or it has no positive label.

    Raises:
        BeaconError: If the store or its encoder is unusable.
    """
    if not 0 < len(name.strip()) <= MAX_NAME_LENGTH or not get_question_path(name).is_file():
        return None
    from beacon.review.topic import TrainedTopic, UntrainedError

    try:
        return TrainedTopic(get_question_path(name), name.strip())
    except UntrainedError:
        return None
