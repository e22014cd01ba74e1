"""Connect the cache to Kedro's nodes and catalog."""

import threading
from collections import defaultdict
from inspect import isgeneratorfunction, unwrap
from typing import Any

from kedro.framework.project import pipelines, settings
from kedro.io import MemoryDataset, SharedMemoryDataset
from kedro.pipeline import Node, Pipeline
from pydantic_core import to_jsonable_python

from beacon.cache.artifact import Artifact
from beacon.cache.results import MissingResultError, NodeSpec, ResultCache
from beacon.cache.values import hash_value
from beacon.config.threads import RANDOM_STATE_LOCK
from beacon.datasets import CheckpointDataset, InputDataset, StoredDataset
from beacon.datasets.base import SkippableDataset, Unchanged, skip_next_load
from beacon.errors import BeaconError

NO_EFFECT_ON_RESULTS = ("params:device",)
_decision_locks: dict[str, threading.Lock] = defaultdict(threading.Lock)  # loads may be async


class CatalogAdapter:
    """A Kedro catalog, as the cache's `Catalog`."""

    def __init__(self, catalog: Any) -> None:
        self.catalog = catalog

    def get_datasets[T](self, names: Any, kind: type[T]) -> list[T]:
        """Return those of the datasets `names` that are instances of `kind`."""
        return [dataset for name in names if isinstance(dataset := self.catalog.get(name), kind)]

    def get_artifact(self, name: str) -> Artifact | None:
        return next((each.artifact for each in self.get_datasets([name], StoredDataset)), None)

    def is_persistent(self, name: str) -> bool:
        return not isinstance(self.catalog.get(name), MemoryDataset | SharedMemoryDataset | None)

    def hash_content(self, name: str) -> Any:
        if isinstance(dataset := self.catalog.get(name), InputDataset):
            return hash_value([dataset.get_identity(), type(dataset)])
        if name == "parameters" or name.startswith("params:"):
            return hash_value(name in NO_EFFECT_ON_RESULTS or _to_json(self.catalog.load(name)))
        return hash_value(self.catalog.load(name))


class CachedRun:
    """Replaces a node's `run` method during a pipeline run, also in another process."""

    def __init__(self, node: Node, cache: ResultCache, adapter: CatalogAdapter) -> None:
        self.node, self.spec, self.cache, self.adapter = node, _describe_node(node), cache, adapter
        self._is_needed: bool | None = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if not settings.HOOKS:  # Kedro may load no settings, and so no hooks, in a spawned process
            settings.configure("beacon.settings")

    def __call__(self, inputs: dict[str, Any] | None = None) -> dict[str, Any]:
        if not self.is_needed():
            return dict.fromkeys(self.spec.outputs, Unchanged())
        try:
            with RANDOM_STATE_LOCK:
                return Node.run(self.node, inputs)
        except BaseException:
            self.cache.release_node(self.spec)
            raise

    def is_needed(self) -> bool:
        """Return whether the node must run. The first call takes the lock on its computation."""
        with _decision_locks[self.spec.name]:
            if self._is_needed is None:
                self._is_needed = self.cache.acquire_node(self.spec)
                for artifact in self.cache.get_artifacts(self.spec.outputs)[:1]:
                    for each in self.adapter.get_datasets(self.spec.inputs, CheckpointDataset):
                        each.file = each.path / f"{artifact.keys.work}.safetensors"
            return self._is_needed

    def prepare_load(self, name: str) -> None:
        """Skip the imminent load of the dataset `name` if the node will not run."""
        if not self.is_needed():
            skip_next_load.set(isinstance(self.adapter.catalog.get(name), SkippableDataset))

    def close(self) -> None:
        """Release the lock, and return the node's datasets to their state outside a run."""
        self.cache.release_node(self.spec)
        for dataset in self.adapter.get_datasets(
            self.spec.inputs + self.spec.outputs, StoredDataset
        ):
            dataset.set_parameters(None)

    def finish_node(self) -> None:
        """Remove the checkpoint and release the lock, once every output is stored."""
        if all(artifact.pinned for artifact in self.cache.get_artifacts(self.spec.outputs)):
            for each in self.adapter.get_datasets(self.spec.inputs, CheckpointDataset):
                if each.file and self._is_needed:
                    each.file.unlink(missing_ok=True)
            self.cache.release_node(self.spec)


def attach_cache(pipeline: Pipeline, catalog: Any) -> None:
    """Pin the inputs of `pipeline` in `catalog`, and put a `CachedRun` on each node.

    Raises:
        BeaconError: An input is not stored for the current configuration.
    """
    # Any registered node may have produced an input of this run.
    registered = {node for each in pipelines.values() for node in each.nodes}
    adapter = CatalogAdapter(catalog)
    cache = ResultCache(map(_describe_node, [*sorted(registered), *pipeline.nodes]), adapter)
    parameters = _to_json(catalog.load("parameters"))
    for dataset in adapter.get_datasets(pipeline.datasets(), StoredDataset):
        dataset.set_parameters(parameters)
    try:  # Kedro's runner reports the inputs that the catalog lacks
        cache.resolve_inputs(sorted(name for name in pipeline.inputs() if name in catalog))
    except MissingResultError as error:
        producers = (key for key, each in pipelines.items() if str(error) in each.all_outputs())
        stage = min(producers, key=lambda key: len(pipelines[key].nodes))
        raise BeaconError(
            f"There is no {error} for the present source and parameters (or code). Run "
            f"--pipeline={stage} with the same options first, or a whole variant such as "
            "--pipeline=beacon_m3."
        ) from None
    for node in pipeline.nodes:
        if not isgeneratorfunction(unwrap(node.func)):
            vars(node)["run"] = CachedRun(node, cache, adapter)


def _describe_node(node: Node) -> NodeSpec:
    return NodeSpec(node.name, node.func, node.inputs, node.outputs)


def _to_json(value: Any) -> Any:
    return to_jsonable_python(value, fallback=repr)
