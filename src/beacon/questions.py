"""`beacon.ask`: answer for shipped topics, other phrases and trained questions."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from beacon.errors import BeaconError
from beacon.readers import read_rows
from beacon.readers.criteria import list_inputs
from beacon.review import load_trained_topic
from beacon.stance.answers import Question
from beacon.stance.table import build_long_rows, build_wide_row, list_columns
from beacon.stance.topic import Topic
from beacon.stance.trials import answer_rows
from beacon.vocabulary import load_vocabulary

if TYPE_CHECKING:
    import pandas as pd


def resolve_topics(
    topics: Iterable[str | Question], vocabulary_files: Sequence[Path] = ()
) -> list[Question]:
    """Convert topic names to questions. A trained question takes precedence over a phrase.

    Args:
        topics: Phrases, names of trained questions, or `Question` objects.
        vocabulary_files: YAML files that extend the shipped vocabulary.

    Returns:
        One question per distinct name, in the order given.

    Raises:
        BeaconError: If `topics` is empty or holds an invalid topic.
    """
    vocabulary = load_vocabulary(vocabulary_files)
    questions: dict[str, Question] = {}
    for topic in topics:
        if not (isinstance(topic, str) or hasattr(topic, "answer")):
            raise BeaconError(f"The topic {topic!r} is not text. Give a phrase such as 'HIV'.")
        if isinstance(topic, str):
            topic = load_trained_topic(topic) or Topic(topic.strip(), vocabulary)
        questions.setdefault(topic.name, topic)
    if not questions:
        raise BeaconError("There is nothing to ask. Give at least one topic, such as 'HIV'.")
    return list(questions.values())


def ask(
    criteria: pd.DataFrame | str | Path | Sequence[pd.DataFrame | str | Path],
    topics: str | Iterable[str | Question],
    *,
    wide: bool = False,
    vocabulary: Sequence[str | Path] = (),
) -> pd.DataFrame:
    """Determine each trial's stance on each topic, with the criteria that show it.

    Args:
        criteria: A DataFrame, which is read as the same table in a file would be, the path of a
            file or directory, a list of these, or one trial's block as text of several lines.
        topics: Shipped topics, names of questions trained in ./questions, or any other phrases.
        wide: Give a row per trial and a column per topic, instead of a row per trial and topic.
        vocabulary: YAML files of further topics and synonyms.

    Returns:
        The columns `trial_id`, `topic`, `answer`, `evidence` and `section`, then the details.

    Raises:
        BeaconError: If `criteria`, a topic or a vocabulary file is invalid.
    """
    import pandas as pd

    files = [vocabulary] if isinstance(vocabulary, str | Path) else vocabulary
    topics = [topics] if isinstance(topics, str) else topics
    questions = resolve_topics(topics, list(map(Path, files)))
    if isinstance(criteria, str) and "\n" in criteria:
        criteria = pd.DataFrame({"criteria": [criteria]})
    rows = read_rows(*list_inputs(criteria), keep_names=True, details=True)
    answers = answer_rows(rows, questions)
    columns = list_columns([question.name for question in questions], wide)
    if wide:
        return pd.DataFrame(map(build_wide_row, answers), columns=columns)
    return pd.DataFrame((row for each in answers for row in build_long_rows(each)), columns=columns)
