"""Kedro settings."""

import warnings
from pathlib import Path

from kedro.utils import is_kedro_project

from beacon.config.garbage_collection import tune_garbage_collector
from beacon.config_loader import ConfigLoader
from beacon.framework.context import ProjectContext
from beacon.framework.session import Session
from beacon.hooks import CacheHooks, ResultHooks

tune_garbage_collector()

SESSION_CLASS = Session
CONTEXT_CLASS = ProjectContext
CONFIG_LOADER_CLASS = ConfigLoader
HOOKS: tuple[object, ...] = (CacheHooks(), ResultHooks())
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry", "kedro-viz")

# Of kedro-viz's hooks, this one feeds its Workflow tab. It writes .viz/, so only in a clone.
if is_kedro_project(Path.cwd()):
    from kedro_viz.integrations.kedro.run_hooks import PipelineRunStatusHook

    HOOKS += (PipelineRunStatusHook(),)

# `--pipeline` is this project's documented option, and the report reads namespaced datasets.
for message in ("Option '--pipeline' is deprecated", "One or more dataset names contain '.'"):
    warnings.filterwarnings("ignore", message=message)
