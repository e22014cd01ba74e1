"""Hash runtime values: callables with their bound state, and in-memory data."""

import dis
from dataclasses import is_dataclass
from enum import Enum
from functools import partial
from inspect import isbuiltin, isfunction, ismethod, ismodule
from pathlib import PurePath
from pkgutil import resolve_name
from types import CodeType, FunctionType, NoneType
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

from beacon.cache.code import ALL_DEFINITIONS, get_module_path, hash_source, is_project_module
from beacon.storage.hashing import hash_json

SCALARS = (NoneType, int, float, complex, str, bytes, range, PurePath, Enum, np.generic)


class UnhashableError(Exception):
    """A value has state that no hash covers. The message describes the value."""


def hash_value(value: Any) -> dict[str, str]:
    """Hash a value together with the code that it can reach.

    Args:
        value: Plain data, an array, a table, a dataclass, a function, a class or a `partial`.

    Returns:
        A hash per module, and one of the data: for a function, its defaults and closure.

    Raises:
        UnhashableError: `value` depends on an object that cannot be hashed soundly.
    """
    definitions: set[tuple[str, str]] = set()
    description = _describe_value(value, definitions, [])
    package = str(getattr(getattr(value, "func", value), "__module__", "")).partition(".")[0]
    return hash_source(definitions, package) | {"its bound values": hash_json(description)}


def _describe_value(value: Any, definitions: set[tuple[str, str]], parents: list[int]) -> Any:
    """Return a JSON value, and add the (module, name) of each definition that `value` uses."""
    if id(value) in parents:  # recursion
        return parents.index(id(value))
    describe = partial(_describe_value, definitions=definitions, parents=[*parents, id(value)])
    if isinstance(value, SCALARS):
        return repr(value)
    if isinstance(value, np.ndarray | pd.DataFrame | pd.Series):
        import joblib

        return joblib.hash(value)
    if isinstance(value, list | tuple | dict):
        items = value.items() if isinstance(value, dict) else value
        return [type(value).__name__, *map(describe, items)]
    if isinstance(value, set | frozenset):
        return sorted(hash_json(describe(item)) for item in value)
    if isinstance(value, partial):
        return describe([value.func, value.args, value.keywords])
    if ismethod(value) or (isbuiltin(value) and not ismodule(value.__self__ or dis)):
        return describe([getattr(value, "__func__", value.__name__), value.__self__])
    if isinstance(value, CodeType):
        return describe([value.co_code, value.co_consts, value.co_names, value.co_varnames])
    if ismodule(value) and not (is_project_module(value.__name__) and hasattr(value, "__path__")):
        definitions.add((value.__name__, ALL_DEFINITIONS))
        return value.__name__
    if callable(value) and _is_importable(value):
        definitions.add((value.__module__, value.__qualname__.partition(".")[0]))
        is_own = isfunction(value) and is_project_module(value.__module__)
        defaults = describe([value.__defaults__, value.__kwdefaults__]) if is_own else None
        return [value.__module__, value.__qualname__, defaults]
    if isfunction(value):
        return describe(_list_dependencies(value))
    if isinstance(value, BaseModel) or (is_dataclass(value) and hasattr(value, "__dict__")):
        return describe([type(value), dict(value) if isinstance(value, BaseModel) else vars(value)])
    raise UnhashableError(f"a value of type {type(value).__name__}")


def _is_importable(value: Any) -> bool:
    """False for a closure, a lambda, and anything that a notebook or a script defines."""
    try:
        module = value.__module__
        has_source = module != "__main__" and (get_module_path(module) or not isfunction(value))
        return bool(has_source) and resolve_name(f"{module}:{value.__qualname__}") is value
    except AttributeError, ImportError, ValueError:
        return False


def _list_dependencies(function: FunctionType) -> list[Any]:
    """Return the code, defaults, closure, globals and imports of a function without source."""
    values: list[Any] = [function.__code__, function.__defaults__, function.__kwdefaults__]
    values += [cell.cell_contents for cell in function.__closure__ or ()]
    code_objects = [function.__code__]
    for code in code_objects:
        code_objects += [value for value in code.co_consts if isinstance(value, CodeType)]
        for instruction in dis.get_instructions(code):
            if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                values.append(function.__globals__.get(instruction.argval))
            elif instruction.opname == "IMPORT_NAME" and is_project_module(instruction.argval):
                values.append(resolve_name(instruction.argval))
    return values
