"""The pipelines under `pipelines/`, and the named sums of them."""

from kedro.framework.project import find_pipelines, pipelines
from kedro.pipeline import Pipeline

from beacon.config.parameters import Parameters
from beacon.config.variants import STACK, VARIANTS, get_variant
from beacon.config_loader import load_default_parameters
from beacon.errors import BeaconError
from beacon.pipelines import augmentation, categories, evaluation, modelling, stacking

STAGES = ("data_curation", "embedding", "augmentation", "optimization", "modelling", "evaluation")
ON_REQUEST = ("stacking", "categories", "external")


def register_pipelines(parameters: Parameters | None = None) -> dict[str, Pipeline]:
    """Register the project's pipelines.

    Any node that outputs `<name>.training_set` defines a variant, which gets the modelling
    pipeline, a row in the report and the pipeline `beacon_<name>`.

    Args:
        parameters: They name the samplers and ensemble members. Default: those in `conf/`.

    Returns:
        The pipelines by name.

    Raises:
        BeaconError: A parameter names an unknown variant.
    """
    parameters = parameters or load_default_parameters()
    pipelines.set_requested(None)  # the sums and the cache need every pipeline
    found = find_pipelines(raise_errors=True)
    found["augmentation"] = augmentation.create_pipeline(parameters.samplers)
    found["stacking"] = stacking.create_pipeline(parameters.stack)
    found["categories"] = categories.create_pipeline(parameters.categories)
    outputs = sorted(name for each in found.values() for name in each.all_outputs())
    defined = [
        name.removesuffix(".training_set") for name in outputs if name.endswith(".training_set")
    ]
    variants = list(dict.fromkeys([*VARIANTS, *defined]))
    named = {*parameters.stack.variants, *parameters.fast_scoring}
    if unknown := named - {*variants, STACK, "categories"}:
        raise BeaconError(f"There is no variant {min(unknown)}. Choose from {', '.join(variants)}.")
    found["modelling"] = modelling.create_pipeline(variants)
    found["evaluation"] = evaluation.create_pipeline([*variants, STACK])
    everything = sum(found.values(), Pipeline([]))

    def select_variants(*names: str) -> Pipeline:
        models = [f"{name}.model" for name in names]
        return everything.to_outputs("every_disease_rows", *models) + found["evaluation"]

    controls = [name for name in variants if get_variant(name).is_control]
    custom = [each for name, each in found.items() if name not in (*STAGES, *ON_REQUEST)]
    default = select_variants(*(name for name in variants if get_variant(name).is_default))
    return found | {
        "__default__": sum(custom, default),
        **{stage: default.only_nodes_with_tags(stage) for stage in STAGES},
        **{f"beacon_{n}": select_variants(n) for n in (*variants, STACK) if n not in controls},
        "controls": select_variants(*controls),
        "all_variants": select_variants(*variants, STACK),
    }
