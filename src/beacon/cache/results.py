"""Decide which nodes must run, from their code, parameters and inputs."""

import logging
import secrets
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from beacon.cache.artifact import Artifact, PooledArtifact
from beacon.cache.values import UnhashableError, hash_value
from beacon.cache.versions import LOCKS, CacheKeys, is_local, list_versions
from beacon.errors import BeaconError
from beacon.storage.hashing import hash_json

logger = logging.getLogger(__name__)
SEED = "params:seed"


@dataclass(frozen=True)
class NodeSpec:
    """A node's function and dataset names. `name` is no part of any cache key."""

    name: str
    function: Callable[..., Any]
    inputs: list[str]
    outputs: list[str]


class Catalog(Protocol):
    """What the cache needs to know about the datasets."""

    def get_artifact(self, name: str) -> Artifact | None:
        """Return the artifact of the dataset `name`, or None if the cache does not store it."""

    def is_persistent(self, name: str) -> bool:
        """Return whether the dataset `name` outlives the nodes that read it."""

    def hash_content(self, name: str) -> Any:
        """Hash the dataset `name`, which has no artifact, or raise `UnhashableError`."""


class MissingResultError(BeaconError):
    """No stored version of the dataset `args[0]` has the cache keys of this run."""


class ResultCache:
    """The cache decisions of one run.

    Args:
        nodes: Every node that can produce an input of the run, whether it runs or not.
        catalog: The datasets that the nodes name.
    """

    def __init__(self, nodes: Iterable[NodeSpec], catalog: Catalog) -> None:
        self.producers = {name: node for node in nodes for name in node.outputs}
        self.catalog = catalog
        self._nonce = secrets.token_hex()  # replaces a hash that cannot be computed soundly
        self._code_hashes: dict[str, dict[str, str]] = {}
        self._content_hashes: dict[str, str] = {}
        self._configuration_hashes: dict[tuple[str, bool], str] = {}
        self._locks: dict[str, FileLock] = {}

    def resolve_inputs(self, names: Iterable[str]) -> None:
        """Pin the stored results among `names` and upstream of them, and hash the sources.

        Raises:
            MissingResultError: A result is not stored for the current configuration.
        """
        for name in names:
            artifact, node = self.catalog.get_artifact(name), self.producers.get(name)
            if node is None or (artifact and artifact.requested_version):
                self._hash_content(name)
            elif not (isinstance(artifact, PooledArtifact) or (artifact and artifact.pinned)):
                self.resolve_inputs(node.inputs)
                if artifact and not self._pin_output(name):
                    raise MissingResultError(name)

    def acquire_node(self, node: NodeSpec) -> bool:
        """Pin the stored outputs of `node`, or else lock its computation until `release_node`.

        Returns:
            Whether `node` must run.
        """
        self.resolve_inputs(node.inputs)
        artifacts = self.get_artifacts(node.outputs)
        if not artifacts:
            return True
        if self._pin_outputs(node):
            return False
        self._lock_computation(node, artifacts[0])
        if not self._pin_outputs(node):  # another process may have stored them meanwhile
            hits = [hit for artifact in artifacts if (hit := artifact.find_cache_hit())]
            if len(hits) < len(node.outputs):
                changes = ", ".join(artifacts[0].list_changed_inputs())
                logger.info("Running %s%s", node.name, changes and f" (changed: {changes})")
                for artifact in artifacts:
                    artifact.pinned = None
                return True
            logger.info("Reusing identical work for %s", node.name)
            for artifact, hit in zip(artifacts, hits, strict=True):
                artifact.copy_version(hit)
        self.release_node(node)
        return False

    def release_node(self, node: NodeSpec) -> None:
        """Release the lock that `acquire_node` took for `node`, if any."""
        if lock := self._locks.pop(node.name, None):
            lock.release(force=True)

    def get_artifacts(self, names: Iterable[str]) -> list[Artifact]:
        """Return the artifacts of those of `names` that the cache stores."""
        return list(filter(None, map(self.catalog.get_artifact, names)))

    def _select_lineage(self, name: str) -> PooledArtifact | None:
        """Return the pooled artifact `name`, restricted to the current configuration."""
        artifact = self.catalog.get_artifact(name)
        if not isinstance(artifact, PooledArtifact):
            return None
        # Hashing the inputs of a variant that never ran could download its encoder.
        if name in self.producers and list_versions(artifact.path):
            artifact.lineage = self._hash_upstream(name, with_seed=False)
        return artifact

    def _lock_computation(self, node: NodeSpec, artifact: Artifact) -> None:
        """The operating system releases the lock if the process dies."""
        root: Path = artifact.layer if is_local(artifact.path) else user_cache_path("beacon")
        lock = FileLock(root / LOCKS / artifact.keys.work, thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            logger.info("Waiting for another run that is computing %s", node.name)
            lock.acquire()
        self._locks[node.name] = lock

    def _pin_outputs(self, node: NodeSpec) -> bool:
        return sum(map(self._pin_output, node.outputs)) == len(node.outputs)

    def _pin_output(self, name: str) -> bool:
        if not (artifact := self.catalog.get_artifact(name)):
            return False
        if artifact.requested_version:
            return bool(artifact.get_version())
        node = self.producers[name]
        contents = list(map(self._hash_content, node.inputs))
        fingerprint, lineage = (self._hash_upstream(name, with_seed) for with_seed in (True, False))
        keys = CacheKeys(fingerprint, lineage, self._hash_output(name, contents))
        code = {f"the code of {module}": value for module, value in self._hash_code(node).items()}
        return artifact.pin_version(keys, code | dict(zip(node.inputs, contents, strict=True)))

    def _hash_code(self, node: NodeSpec) -> dict[str, str]:
        key = node.outputs[0]  # nodes of different pipelines may share a name, but not an output
        if key not in self._code_hashes:
            try:
                self._code_hashes[key] = hash_value(node.function)
            except UnhashableError as error:
                logger.info("%s is never cached, because it depends on %s.", node.name, error)
                self._code_hashes[key] = {node.name: self._nonce}
        return self._code_hashes[key]

    def _hash_output(self, name: str, input_hashes: list[str]) -> str:
        node = self.producers[name]
        return hash_json([self._hash_code(node), node.outputs.index(name), input_hashes])

    def _hash_upstream(self, name: str, with_seed: bool) -> str:
        """Hash the code and sources that lead to the output `name`."""

        def hash_input(source: str) -> str:
            artifact = self.catalog.get_artifact(source)
            is_fixed = isinstance(artifact, PooledArtifact) or (
                artifact and artifact.requested_version
            )
            if source in self.producers and not is_fixed:
                return self._hash_upstream(source, with_seed)
            return self._hash_content(source) if with_seed or source != SEED else ""

        if (name, with_seed) not in self._configuration_hashes:
            hashes = list(map(hash_input, self.producers[name].inputs))
            self._configuration_hashes[name, with_seed] = self._hash_output(name, hashes)
        return self._configuration_hashes[name, with_seed]

    def _hash_content(self, name: str) -> str:
        if pooled := self._select_lineage(name):
            versions, outdated_seeds = pooled.list_seeds()
            return hash_json([[version.files for version in versions], outdated_seeds])
        if artifact := self.catalog.get_artifact(name):
            return hash_json(artifact.get_version().files)
        if name in self.producers and not self.catalog.is_persistent(name):
            return self._hash_output(
                name, list(map(self._hash_content, self.producers[name].inputs))
            )
        if name not in self._content_hashes:
            try:
                self._content_hashes[name] = hash_json(self.catalog.hash_content(name))
            except UnhashableError as error:
                logger.info("Readers of %s are never cached, because it holds %s.", name, error)
                self._content_hashes[name] = self._nonce
        return self._content_hashes[name]
