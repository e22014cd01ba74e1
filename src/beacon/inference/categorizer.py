"""The model that maps raw text to a category."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from beacon.curation.cleaning import clean_text, detect_script
from beacon.errors import BeaconError
from beacon.inference.combiners import Combiner, softmax
from beacon.inference.discovery import find_model
from beacon.inference.input_checks import get_statements
from beacon.inference.model import Model
from beacon.inference.record import CategorizerRecord
from beacon.members.interface import Member

if TYPE_CHECKING:
    import pandas as pd


class CategoryPrediction(NamedTuple):
    """The most probable category, and the ensemble's probability for it."""

    category: str
    confidence: float


class Categorizer(Model[CategorizerRecord]):
    """A trained category ensemble. Only the members that support a text's script score it.

    Args:
        members: The members by name.
        record: The model's metadata.
        exact: Whether to disable the cascade.
    """

    record_class = CategorizerRecord

    def __init__(
        self, members: dict[str, Member], record: CategorizerRecord, exact: bool = False
    ) -> None:
        super().__init__(members, record)
        self.stages: Sequence[Combiner] = [record.combiner]
        self.foreign_stages: Sequence[Combiner] = [record.foreign] if record.foreign else []
        if record.fast and not exact:
            self.stages = record.fast.stages
            self.foreign_stages = record.fast.foreign or self.foreign_stages

    @classmethod
    def load(cls, folder: str | Path | None = None, exact: bool = False) -> Categorizer:
        """Load a stored model, offline.

        Args:
            folder: A model directory, or a directory above several; see `find_model`.
            exact: Whether to disable the cascade.

        Returns:
            The categorizer.

        Raises:
            BeaconError: If the model is missing, ambiguous, damaged or of a newer format.
        """
        directory, record = find_model(CategorizerRecord, folder)
        model = cls({}, record, exact)
        return model.load_members(directory, [*model.stages, *model.foreign_stages])

    def drop_exact_members(self) -> Categorizer:
        """Return a copy whose exact combiners are the cascade's last stages, if it has any."""
        if not self.record.fast:
            return self
        native, foreign = (
            Combiner(**stages[-1].model_dump()) if stages else None
            for stages in (self.stages, self.foreign_stages)
        )
        changes = {"combiner": native, "foreign": foreign, "cascade_only": True}
        return Categorizer(self.members, self.record.model_copy(update=changes))

    def predict(self, texts: Any) -> pd.DataFrame:
        """Categorize statements.

        Args:
            texts: A list, a Series, or a DataFrame with a `text` column.

        Returns:
            The columns of `CategoryPrediction`, with the index of `texts`.

        Raises:
            BeaconError: If a statement is empty, or no member supports its script.
        """
        import pandas as pd  # the command line starts sooner without it

        index = texts.index if isinstance(texts, pd.Series | pd.DataFrame) else None
        predictions = self.categorize_inputs(self.prepare_inputs(get_statements(texts)))
        return pd.DataFrame(predictions, index, list(CategoryPrediction._fields))

    def prepare_inputs(self, texts: list[str]) -> list[str]:
        """Return `texts`, cleaned as the training rows were."""
        return [clean_text(text, self.record.cleaning) for text in texts]

    def categorize_inputs(
        self, inputs: list[str], progress_title: str | None = None, native_only: bool = False
    ) -> list[CategoryPrediction]:
        """Categorize prepared inputs. A repeated input is scored once.

        Args:
            inputs: The result of `prepare_inputs`.
            progress_title: The title of a progress bar, or None for no bar.
            native_only: Whether to treat all inputs as being in the training rows' script.

        Returns:
            One prediction per input.

        Raises:
            BeaconError: If no member supports an input's script.
        """
        native_scripts = [None, *self.record.corpus["scripts"]]
        is_native = {text: native_only or detect_script(text) in native_scripts for text in inputs}
        categories, predictions = self.record.corpus["categories"], {}
        for stages, native in ((self.stages, True), (self.foreign_stages, False)):
            if not (texts := [text for text in is_native if is_native[text] == native]):
                continue
            if not stages:
                raise BeaconError(
                    f"No member of this model reads the script of {texts[0][:60]!r}. Train on such "
                    "text, or with a member that has multilingual: true, as --env=chip does."
                )
            probabilities = softmax(
                self.compute_scores(stages, texts, progress_title=progress_title)
            )
            for text, row in zip(texts, probabilities, strict=True):
                predictions[text] = CategoryPrediction(categories[row.argmax()], float(row.max()))
        return [predictions[text] for text in inputs]
