"""The Kedro context, which fits the registered pipelines to the session's parameters."""

from typing import Any, ClassVar

from kedro.framework.context import KedroContext
from kedro.framework.project import pipelines

from beacon.config.parameters import Parameters
from beacon.config.validation import check_extra_keys
from beacon.config_loader import load_default_parameters


class ProjectContext(KedroContext):
    """Registers the pipelines again if `--env` or `--params` changes their nodes.

    Kedro calls the registry without a session. A hook would not do: kedro-viz disables hooks.
    """

    _has_replaced_pipelines: ClassVar[bool] = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        from beacon.pipeline_registry import register_pipelines

        super().__init__(*args, **kwargs)
        parameters = self.config_loader.parameters  # type: ignore[attr-defined]
        differs = _describe_graph(parameters) != _describe_graph(load_default_parameters())
        if differs or self._has_replaced_pipelines:
            registered = register_pipelines(parameters)
            pipelines.clear()
            pipelines.update(registered)
        ProjectContext._has_replaced_pipelines = differs
        inputs = (name for each in pipelines.values() for name in each.inputs())
        check_extra_keys(parameters, {name.removeprefix("params:") for name in inputs})


def _describe_graph(parameters: Parameters) -> list[Any]:
    """Return the parameter values that `register_pipelines` reads."""
    stack, categories = parameters.stack, parameters.categories
    members = [
        (group, name, member.kind, member.ablate, getattr(member, "multilingual", False))
        for group, members in enumerate((stack.members, categories.members))
        for name, member in members.items()
    ]
    has_student = bool(categories.student and categories.student.path)
    return [
        list(parameters.samplers),
        stack.variants,
        parameters.fast_scoring,
        members,
        has_student,
    ]
