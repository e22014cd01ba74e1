"""Kedro hooks. They import their work lazily, because every `kedro` command loads them."""

from pathlib import Path
from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.pipeline import Node, Pipeline

import beacon.cache.code  # noqa: F401 - records each module's source before the pipelines load


class CacheHooks:
    """Skips each node whose outputs are stored for the same code, parameters and inputs.

    During a run, each node's instance attribute `run` is a `CachedRun`.
    """

    @hook_impl
    def before_pipeline_run(self, pipeline: Pipeline, catalog: Any) -> None:
        from beacon.framework.caching import attach_cache

        self.after_pipeline_run(pipeline)  # Ctrl-C calls no hook
        attach_cache(pipeline, catalog)

    @hook_impl
    def before_dataset_loaded(self, dataset_name: str, node: Node) -> None:
        if run := vars(node).get("run"):
            run.prepare_load(dataset_name)

    @hook_impl
    def after_dataset_saved(self, node: Node) -> None:
        if run := vars(node).get("run"):
            run.finish_node()

    @hook_impl
    def after_pipeline_run(self, pipeline: Pipeline) -> None:
        for node in pipeline.nodes:
            if run := vars(node).pop("run", None):
                run.close()

    on_pipeline_error = after_pipeline_run


class ResultHooks:
    """Prints, links and tracks the results of a run, computed or cached."""

    @hook_impl
    def after_pipeline_run(
        self, run_params: dict[str, Any], pipeline: Pipeline, catalog: Any
    ) -> None:
        from beacon.framework.publishing import publish_results

        publish_results(pipeline, catalog, Path(run_params["project_path"], "data"))
