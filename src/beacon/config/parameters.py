"""The type and range of every parameter. `conf/base` documents each key and holds its default."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    TypeAdapter,
    model_validator,
)

from beacon.config.variants import TITLES


def _parse_labels(value: Any) -> list[str]:
    """Accept booleans, as YAML parses a bare `yes`, and `a|b`, since `--params` has no lists."""
    if isinstance(value, list):
        return list(map(str, value))
    return [] if value is None else str(value).split("|")


Seed = Annotated[int, Field(ge=0, lt=2**32, strict=True)]
OpenFraction = Annotated[float, Field(gt=0, lt=1)]
Ratio = Annotated[float, Field(gt=0, le=1)]
FractionBelowOne = Annotated[float, Field(ge=0, lt=1)]
Cosine = Annotated[float, Field(ge=-1, le=1)]
Labels = Annotated[list[str], BeforeValidator(_parse_labels)]
Namespace = Annotated[str, Field(pattern=r"^[a-z][a-z0-9]*(_[a-z0-9]+)*$")]
Pooling = Literal["cls", "mean", "bilstm"]
ColumnRole = Literal[
    "text",
    "criteria",
    "label",
    "condition",
    "trial_id",
    "section",
    "date",
    "cohort",
    "updated",
    "version",
    "inclusion",
    "exclusion",
]


class ParameterGroup(BaseModel):
    """An immutable group of parameters that rejects unknown keys."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,  # screening imports every group but validates few
    )


class SourceFile(ParameterGroup):
    """An entry of `source.path` that has its own encoding."""

    path: str
    encoding: str | None = None


class Source(ParameterGroup):
    """The `source` and `external` groups: a corpus and how to read it."""

    path: str | list[str | SourceFile] | None
    encoding: str | None
    columns: dict[ColumnRole, str]
    eligible_label: Labels
    not_eligible_label: Labels = []


class Disease(ParameterGroup):
    """The `disease` group: the target disease and how to match it."""

    name: str | None
    synonyms: list[str]
    vocabulary: str | list[str] | None = None
    reads: Literal["condition", "statement"]


class Caps(ParameterGroup):
    """The `curation.caps` group: the maximum row count of each subtype."""

    eligible_target: PositiveInt | None
    not_eligible_target: NonNegativeInt | None
    not_eligible_other_cancer: NonNegativeInt | None
    not_eligible_non_cancer: NonNegativeInt | None
    eligible_other_cancer: NonNegativeInt | None
    eligible_non_cancer: NonNegativeInt | None


class Curation(ParameterGroup):
    """The `curation` group: which rows enter the corpus."""

    other_eligible: Literal["negative", "drop"]
    conflicts: Literal["keep", "eligible_wins"]
    caps: Caps
    imbalance: PositiveFloat | None = None


class Split(ParameterGroup):
    """The `split` group: how rows are assigned to splits."""

    by: Literal["group", "statement", "date"]
    validation: OpenFraction
    test: OpenFraction
    calibration: FractionBelowOne
    folds: Annotated[int, Field(ge=2)] | None = 5
    seed: Seed

    @model_validator(mode="after")
    def _check_fractions(self) -> Self:
        if self.validation + self.test >= 1:
            raise ValueError("validation and test must sum to less than 1")
        return self


class EncoderSettings(ParameterGroup):
    """The `encoder` group: a pretrained encoder and its tokenization."""

    name: str
    max_length: Annotated[int, Field(ge=16)]
    lowercase: bool | None
    revision: str | None = None
    layers: NonNegativeInt | None = None


class Embedding(ParameterGroup):
    """The `embedding` group: how the frozen encoder embeds statements."""

    pooling: Literal["cls", "mean"]
    precision: Literal["mixed", "full"]


class Neighbours(ParameterGroup):
    """The `neighbours` group: the nearest-neighbour graph and the similarity score."""

    max_k: PositiveInt
    top_m: PositiveInt
    margin: Annotated[float, Field(ge=-2, le=2)] | None


class Smote(ParameterGroup):
    """The `smote` group: the generation of synthetic points."""

    k_neighbors: PositiveInt
    ratio: Ratio


class Filter(ParameterGroup):
    """The `filter` group: the rejection of synthetic points by similarity."""

    threshold: Cosine
    scale: Literal["cosine", "quantile"]

    @model_validator(mode="after")
    def _check_quantile(self) -> Self:
        if self.scale == "quantile" and self.threshold < 0:
            raise ValueError("a quantile threshold must lie between 0 and 1")
        return self


class Search(ParameterGroup):
    """The `search` group: the particle swarm, its bounds and its objective."""

    k_neighbors: tuple[PositiveInt, PositiveInt]
    ratio: tuple[Ratio, Ratio]
    threshold: tuple[Cosine, Cosine]
    scale: Literal["cosine", "quantile"]
    particles: PositiveInt
    iterations: PositiveInt
    inertia: NonNegativeFloat
    cognitive: NonNegativeFloat
    social: NonNegativeFloat
    objective: Literal["auprc", "cost", "precision_at_recall"]
    false_positive_cost: PositiveFloat
    false_negative_cost: PositiveFloat
    recall: Ratio

    @model_validator(mode="after")
    def _check_bounds(self) -> Self:
        for name in ("k_neighbors", "ratio", "threshold"):
            low, high = getattr(self, name)
            if low > high:
                raise ValueError(f"{name} must be [lowest, highest]")
        if self.scale == "quantile" and self.threshold[0] < 0:
            raise ValueError("a quantile threshold must lie between 0 and 1")
        return self


class Architecture(ParameterGroup):
    """The `model` group: the network above the encoder."""

    lstm_size: PositiveInt
    dropout: FractionBelowOne
    encoder_dropout: bool
    frozen_layers: NonNegativeInt | None


class Training(ParameterGroup):
    """The `training` group: the optimizer, the schedule and early stopping."""

    encoder_rate: PositiveFloat
    head_rate: PositiveFloat
    weight_decay: NonNegativeFloat
    schedule: Literal["linear", "constant"]
    clip_norm: PositiveFloat | None
    batch_size: PositiveInt
    epochs: PositiveInt
    draws_per_epoch: PositiveInt | None
    patience: PositiveInt
    f1_threshold: OpenFraction | None
    precision: Literal["mixed", "full"]
    adversarial_epsilon: NonNegativeFloat = 0
    averaged_epochs: PositiveInt | None = None


class Decision(ParameterGroup):
    """The `decision` group: calibration and the decision threshold."""

    threshold: OpenFraction | None
    calibrate: bool


class Report(ParameterGroup):
    """The `report` group: the bootstrap."""

    resamples: Annotated[int, Field(ge=100)]


class Cleaning(ParameterGroup):
    """The `categories.cleaning` group: additional text preprocessing."""

    drop_punctuation: bool
    stop_words: list[str]
    max_characters: PositiveInt | None


class Ngrams(ParameterGroup):
    """An ensemble member that is a linear model on n-grams."""

    kind: Literal["ngrams"]
    analyzer: Literal["char", "word"]
    longest: PositiveInt
    strength: PositiveFloat
    ablate: bool = False


class Transformer(Architecture):
    """A member that fine-tunes an encoder. The defaults give the BEACoN paper's network."""

    kind: Literal["transformer"] = "transformer"
    encoder: EncoderSettings | None = None  # read by the catalog; None for the top-level one
    multilingual: bool = False
    chip_examples: bool = False
    pooling: Pooling = "bilstm"
    lstm_size: PositiveInt = 128
    gamma: NonNegativeFloat = 0
    contrastive_weight: NonNegativeFloat = 0
    rebalance: Annotated[float, Field(ge=0, le=1)] = 0
    training: Training
    ablate: bool = False


MemberSettings = Ngrams | Transformer
Member = Annotated[MemberSettings, Field(discriminator="kind")]


def parse_member(settings: Any) -> MemberSettings:
    """Return `settings` as the member class of its `kind`, or raise `ValidationError`."""
    return TypeAdapter[MemberSettings](Member).validate_python(settings)


class Sampler(ParameterGroup):
    """An entry of `samplers`: a variant that uses a sampler of imbalanced-learn."""

    name: str  # the class name
    options: dict[str, Any] = {}


class Stack(ParameterGroup):
    """The `stack` group: the eligibility ensemble."""

    spare_rows: NonNegativeInt
    target_repeats: PositiveInt
    opposites: bool = True
    variants: list[str]
    members: dict[Namespace, Member]

    @model_validator(mode="after")
    def _check_member_names(self) -> Self:
        names = [*self.variants, *self.members]
        if not names or len(set(names)) < len(names):
            raise ValueError("variants and members must name at least one member, and none twice")
        return self


class Student(ParameterGroup):
    """The `categories.student` group: a distilled network for another script."""

    path: str | list[str] | None
    statements: PositiveInt
    chip_examples: bool
    network: Transformer


class Categories(ParameterGroup):
    """The `categories` group: the category ensemble."""

    student: Student | None = None
    cleaning: Cleaning
    deduplicate: bool
    redraw_validation: bool = False
    members: Annotated[dict[Namespace, Member], Field(min_length=1)]
    combiner: Literal["best", "voting", "lightgbm", "linear"]
    final_fit: bool

    @model_validator(mode="after")
    def _check_teacher(self) -> Self:
        has_teacher = any(getattr(each, "multilingual", False) for each in self.members.values())
        if self.student and self.student.path and not has_teacher:
            raise ValueError("a student needs a member with multilingual: true to teach it")
        return self


class Parameters(ParameterGroup):
    """All parameters. Those of a user's own pipelines are kept as extra fields."""

    model_config = ConfigDict(extra="allow")

    seed: Seed
    experiment: Annotated[str, Field(pattern=r"^\w[\w.-]*$")]
    checkpoint_seconds: NonNegativeFloat
    tracking: bool = True
    device: Annotated[str, Field(pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")]
    source: Source
    external: Source
    disease: Disease
    curation: Curation
    split: Split
    encoder: EncoderSettings
    embedding: Embedding
    neighbours: Neighbours
    smote: Smote
    filter: Filter
    samplers: dict[Namespace, Sampler]
    search: Search
    model: Architecture
    training: Training
    decision: Decision
    fast_scoring: list[str]
    report: Report
    stack: Stack
    categories: Categories

    @model_validator(mode="after")
    def _check_max_k(self) -> Self:
        largest = max(self.smote.k_neighbors, self.search.k_neighbors[1])
        if largest > self.neighbours.max_k:
            raise ValueError(f"k_neighbors goes up to {largest}; set neighbours.max_k={largest}")
        return self

    @model_validator(mode="after")
    def _check_sampler_names(self) -> Self:
        if collisions := self.samplers.keys() & TITLES:
            raise ValueError(f"samplers.{min(collisions)} has the name of a variant; rename it")
        return self
