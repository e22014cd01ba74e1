"""`beacon conditions`: the disease rule's result for each trial condition."""

from collections import defaultdict
from pathlib import Path

import click

from beacon.cli.overwrite import is_condition_table
from beacon.cli.tables import PATH, FileOptions, add_file_options, print_message

vocabulary_option = click.option(
    "--vocabulary",
    "vocabulary_files",
    type=PATH,
    multiple=True,
    metavar="FILE",
    help="A YAML file of additional diseases, topics or synonyms. Repeatable.",
)


@click.command("conditions")
@add_file_options
@click.option("--disease", required=True, help="The disease to match, such as 'lung cancer'.")
@click.option("--synonym", "synonyms", multiple=True, help="Another name for it. Repeatable.")
@vocabulary_option
def list_conditions(
    options: FileOptions,
    disease: str,
    synonyms: tuple[str, ...],
    vocabulary_files: tuple[Path, ...],
) -> None:
    """List each condition, its number of trials, and whether it matches the disease."""
    from beacon.vocabulary import DiseaseRule, load_vocabulary
    from beacon.writers.output import resolve_output_format

    is_csv = resolve_output_format(options.output, options.file_format) == "csv"
    rule = DiseaseRule(load_vocabulary(vocabulary_files).get_disease(disease, synonyms))
    trial_ids: dict[str, set[str]] = defaultdict(set)
    rows = options.read_rows()
    options.check_overwrite(is_condition_table)
    for row in rows:
        trial_ids[row.get("condition", "")].add(row.get("trial_id", ""))
    matching = set(filter(rule.matches, trial_ids))
    flags = {True: "true", False: "false"} if is_csv else {True: True, False: False}
    options.write_table(
        {"condition": name, "trials": len(trial_ids[name]), "matches": flags[name in matching]}
        for name in sorted(trial_ids, key=lambda key: (key not in matching, -len(trial_ids[key])))
    )
    print_message(f"{len(matching):,} of {len(trial_ids):,} distinct conditions name {disease}.")


COMMANDS = (list_conditions,)
