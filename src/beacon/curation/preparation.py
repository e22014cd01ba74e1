"""Convert a statement to the model's input, identically for training and screening."""

from functools import cached_property, lru_cache
from typing import Any, Literal

from pydantic import BaseModel

from beacon.text.normalization import normalize_text
from beacon.vocabulary import DiseaseDefinition, DiseaseRule
from beacon.vocabulary.format_1 import Format1Rule

Style = Literal["registry", "kaggle"]
ConditionUse = Literal["required", "optional", "unused"]
CONDITION_SEPARATOR = "|"
ELIGIBILITY_LABELS = ("not_eligible", "eligible")
MAX_PREFIX_CHARS = 48
KAGGLE_PREFIX = "study interventions are"


def detect_style(text: str) -> Style:
    """Return "kaggle" if `text` starts like a row of the Kaggle corpus, else "registry"."""
    return "kaggle" if text[: len(KAGGLE_PREFIX)].lower() == KAGGLE_PREFIX else "registry"


def split_kaggle_row(text: str) -> tuple[str, str]:
    """Return the condition and the criterion of `text`; the condition is "" if it has none.

    The format is `study interventions are DRUG . CONDITION diagnosis and CRITERION`.
    """
    rest = text.partition(" . ")[2] or text
    condition, separator, criterion = rest.partition(" diagnosis and")
    return (condition, criterion.strip()) if separator else ("", rest)


class Preparation(BaseModel, frozen=True):
    """How a corpus was converted to inputs. It is stored with every model trained on it.

    Attributes:
        style: The format of the texts.
        condition: Whether inputs are prefixed with a condition.
        disease: The target disease, if there is one.
        synonyms: The user's additional names for it.
        reads: Whether the disease rule matches the conditions only, or the statement too.
        definition: A copy of the disease's vocabulary entry, so that a later vocabulary changes no
            score. Models of format 1 have none.
        own_labels: The negative and the positive label of a labelled table.
    """

    style: Style
    condition: ConditionUse
    disease: str | None
    synonyms: list[str]
    reads: Literal["condition", "statement"]
    definition: DiseaseDefinition | None = None
    own_labels: tuple[str, str] | None = None

    def copy_with(self, **fields: Any) -> Preparation:
        """Return a copy with `fields` replaced. Unlike `model_copy`, it drops the cached `rule`."""
        current = {name: getattr(self, name) for name in Preparation.model_fields}
        return Preparation(**current | fields)

    @cached_property
    def rule(self) -> DiseaseRule | Format1Rule | None:
        """The disease rule, or None without a target disease."""
        if self.definition:
            return DiseaseRule(self.definition)
        return Format1Rule(self.disease, self.synonyms) if self.disease else None

    @property
    def has_own_labels(self) -> bool:
        """Whether the classes are a table's own labels, rather than eligibility."""
        return self.own_labels is not None

    @property
    def labels(self) -> tuple[str, str]:
        """The names of the negative and the positive class."""
        return self.own_labels or ELIGIBILITY_LABELS

    @property
    def subject(self) -> str:
        """The task as a phrase, for logs and reports."""
        if self.own_labels:
            return f"the label {self.own_labels[1]!r} against {self.own_labels[0]!r}"
        return self.disease or "eligibility in any disease"

    def get_subtype_title(self, subtype: str) -> str:
        """Return the display name of a `subtype` such as "not_eligible_other_cancer"."""
        negation, _, kind = subtype.partition("eligible_")
        if self.own_labels:
            return self.own_labels[not negation]
        disease = {"target": self.disease, "other_cancer": "other cancer"}.get(kind, "no cancer")
        return ("Not eligible" if negation else "Eligible") + (f", {disease}" if disease else "")

    def is_target(self, condition: str, text: str) -> bool:
        """Return whether the normalized `text`, with its `condition`, is on the target disease.

        Without a target disease, every statement is.
        """
        rule = self.rule
        return rule is None or _matches_rule(rule, self.get_disease_evidence(condition, text))

    def get_disease_evidence(self, condition: str, text: str) -> str:
        """Return the parts of `condition` and `text` that the disease rule matches against."""
        if self.style == "kaggle":
            condition = split_kaggle_row(text)[0]
        conditions = split_conditions(condition)
        if self.reads == "statement" or not conditions:
            conditions.insert(0, text.replace(CONDITION_SEPARATOR, " "))
        return CONDITION_SEPARATOR.join(conditions)

    def compose_input(self, condition: str, text: str) -> str:
        """Return the model's input: the normalized `text`, prefixed with one condition.

        The prefix is the target disease if `condition` matches it, and otherwise the first
        condition, truncated to `MAX_PREFIX_CHARS`.
        """
        conditions = split_conditions(condition)
        if self.condition == "unused" or not conditions:
            return text
        if self.rule and _matches_rule(self.rule, CONDITION_SEPARATOR.join(conditions)):
            return f"{self.disease}: {text}"
        prefix = normalize_text(conditions[0])
        if len(prefix) > MAX_PREFIX_CHARS:
            prefix = prefix[: MAX_PREFIX_CHARS + 1].rsplit(" ", 1)[0]
        return f"{prefix}: {text}"

    def extract_criterion(self, model_input: str) -> str:
        """Return `model_input` without its prefix."""
        if self.style == "kaggle":
            return split_kaggle_row(model_input)[1]
        return model_input if self.condition == "unused" else model_input.split(": ", 1)[-1]


@lru_cache(maxsize=4096)  # a trial's statements share their conditions
def _matches_rule(rule: DiseaseRule | Format1Rule, evidence: str) -> bool:
    return rule.matches(evidence)


def split_conditions(condition: str) -> list[str]:
    """Return the non-blank names in `condition`, which joins them with "|"."""
    return [name for name in condition.split(CONDITION_SEPARATOR) if name.strip()]
