"""The base class of models, which are stored in one self-contained directory."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from beacon.config.variants import get_title
from beacon.inference.cascade import run_stages
from beacon.inference.combiners import Combiner
from beacon.inference.discovery import verify_member
from beacon.inference.record import FORMAT, Record
from beacon.members import load_member
from beacon.members.interface import Member
from beacon.storage.hashing import hash_tree


class Model[Kind: Record]:
    """An ensemble and its metadata.

    Args:
        members: The members by name.
        record: The model's metadata.

    Attributes:
        directory: The directory that the model was loaded from. It is unset before loading.
    """

    directory: Path

    def __init__(self, members: dict[str, Member], record: Kind) -> None:
        self.members = members
        self.record = record

    def save(self, directory: Path, parameters: dict[str, Any] | None = None) -> None:
        """Write the members, the record and the model card.

        Args:
            directory: The output directory, which must be absent or empty.
            parameters: The run's parameters, which replace those in the record.
        """
        import yaml
        from jinja2 import Environment, PackageLoader, StrictUndefined

        for name, member in self.members.items():
            member.save(directory / name)
        changes = {
            "format": FORMAT,  # a record of an earlier format was converted on reading
            "members": {name: member.record for name, member in self.members.items()},
            "files": hash_tree(directory),
            "parameters": parameters or self.record.parameters,
        }
        record = self.record.model_copy(update=changes)
        (directory / record.FILE).write_text(record.model_dump_json(indent=1), encoding="utf-8")
        loader = PackageLoader(__package__)
        environment = Environment(loader=loader, undefined=StrictUndefined, trim_blocks=True)
        template = environment.get_template(record.CARD)
        card = template.render(model=record, title=get_title(record.variant))
        if record.parameters:
            parameters_yaml = yaml.safe_dump(record.parameters, sort_keys=False, allow_unicode=True)
            card = f"{card.rstrip()}\n\n## Parameters\n\n```yaml\n{parameters_yaml}```\n"
        (directory / "README.md").write_text(card, encoding="utf-8")

    def compute_scores(
        self,
        stages: Sequence[Combiner],
        texts: list[str],
        class_thresholds: Sequence[float] = (0.0,),
        progress_title: str | None = None,
        verified_class: int | None = None,
    ) -> np.ndarray:
        """Score prepared inputs with the members.

        Args:
            stages: As in `run_stages`.
            texts: The prepared inputs.
            class_thresholds: As in `run_stages`.
            progress_title: The title of a progress bar, or None for no bar.
            verified_class: As in `run_stages`.

        Returns:
            The scores: [texts, classes].
        """

        def get_logits(name: str, rows: np.ndarray) -> np.ndarray:
            return self.members[name].logits([texts[row] for row in rows], progress_title)

        return run_stages(stages, get_logits, len(texts), class_thresholds, verified_class)

    def load_members(self, directory: Path, stages: Sequence[Combiner]) -> Self:
        """Load from `directory` the members that `stages` use, and return self.

        Raises:
            BeaconError: If a member's file is missing or damaged.
        """
        names = dict.fromkeys(name for stage in stages for name in stage.weights)
        with ThreadPoolExecutor(1) as pool:  # verifies the next member while libraries load
            for path in pool.map(partial(verify_member, directory, self.record), names):
                self.members[path.name] = load_member(self.record.members[path.name], path)
        self.directory = directory
        return self
