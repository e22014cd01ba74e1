"""Group rows of criteria into trials, and answer each trial once."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, zip_longest
from operator import itemgetter

from beacon.criteria import Criterion
from beacon.readers import DETAILS, Row
from beacon.readers.assembly import open_temporary_database
from beacon.readers.identifiers import parse_cohorts
from beacon.stance.answers import Question, Trial, TrialAnswers, answer_trial
from beacon.stance.workers import iter_pickled_answers

_RUNS_BY_TRIAL = "SELECT record, answered FROM runs ORDER BY record, rowid"


def answer_rows(
    rows: Iterable[Row], questions: Sequence[Question], workers: int = 0
) -> Iterator[TrialAnswers]:
    """Answer each trial in `rows`.

    A trial's rows need not be contiguous. So each contiguous run is answered as it is read and
    stored in a temporary file, and the rare trial with several runs is merged and answered again.

    Args:
        rows: As `read_rows(details=True)` yields them.
        questions: The questions to answer for each trial.
        workers: The number of worker processes.

    Yields:
        Each trial once with its verdicts, in input order.

    Raises:
        BeaconError: If the temporary file cannot be written, or a worker is killed.
    """
    with open_temporary_database() as database:
        database.execute("CREATE TABLE runs (record INTEGER, answered BLOB)")
        database.execute("CREATE INDEX by_record ON runs (record)")
        answers = iter_pickled_answers(_group_runs(rows), questions, workers)
        database.executemany("INSERT INTO runs VALUES (?, ?)", answers)
        for _, group in groupby(database.execute(_RUNS_BY_TRIAL), itemgetter(0)):
            runs: list[TrialAnswers] = [pickle.loads(pickled) for _, pickled in group]
            if len(runs) == 1:
                yield runs[0]
            else:
                yield answer_trial(_merge_runs([run.trial for run in runs]), questions)


def _group_runs(rows: Iterable[Row]) -> Iterator[Trial]:
    for record, group in groupby(rows, itemgetter("record")):
        run = list(group)
        details = {name: run[0][name] or run[-1][name] for name in DETAILS}
        entries = [(r.get("section") or "unknown", r["text"], r.get("cohort")) for r in run]
        entries = list(dict.fromkeys(entries))  # a repeated statement must not count twice
        criteria = [Criterion(section, text) for section, text, _ in entries]
        has_cohorts = any(map(itemgetter(2), entries))
        cohorts = [parse_cohorts(cohort or "") for *_, cohort in entries] if has_cohorts else []
        yield Trial(run[0].get("trial_id", ""), record, criteria, details, cohorts)


def _merge_runs(runs: list[Trial]) -> Trial:
    entries = dict.fromkeys(
        entry for run in runs for entry in zip_longest(run.criteria, run.cohorts)
    )
    return runs[0]._replace(
        criteria=[criterion for criterion, _ in entries],
        cohorts=[cohorts or frozenset() for _, cohorts in entries],
        details={n: next(filter(None, (run.details[n] for run in runs)), "") for n in DETAILS},
    )
