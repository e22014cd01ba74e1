"""A hash must change whenever the result of a callable could."""

import importlib
import sys
import threading
from functools import partial

import numpy as np
import pytest

from beacon.cache.values import UnhashableError, hash_value

PACKAGE = {
    "__init__.py": "",
    "nodes.py": "from . import rules\nimport sibling_module\ndef node():\n"
    " from project.late import read\n return rules.check(), read(), sibling_module.SCALE\n"
    "def other(): return 1\n",
    "rules.py": "LIMIT = 1\nUNUSED = 1\ndef check():\n 'Returns 1.'\n return LIMIT\n",
    "late.py": "def read(): return open(__file__ + '.txt').read(1)\n",
    "late.py.txt": "1",
    "../sibling_module.py": "SCALE = 1\n",
}


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    directory = tmp_path_factory.mktemp("source") / "project"
    directory.mkdir()
    sys.path.insert(0, str(directory.parent))
    yield directory
    sys.path.remove(str(directory.parent))


def import_node(package, changes=None):
    for name, text in (PACKAGE | (changes or {})).items():
        (package / name).write_text(text)
    for module in [name for name in sys.modules if name.startswith(("project", "sibling_module"))]:
        del sys.modules[module]
    importlib.invalidate_caches()
    return importlib.import_module("project.nodes").node


@pytest.mark.parametrize(
    ("file", "text", "is_reachable"),
    [
        ("rules.py", "LIMIT = 1", True),
        ("late.py", "read(1)", True),
        ("late.py.txt", "1", True),
        ("../sibling_module.py", "SCALE = 1", True),
        ("rules.py", "UNUSED = 1", False),
        ("rules.py", "Returns 1", False),
        ("nodes.py", "return 1", False),
    ],
)
def test_hash_changes_only_with_reachable_source(package, file, text, is_reachable):
    before = hash_value(import_node(package))
    edited = PACKAGE[file].replace(text, text.replace("1", "22"))
    assert (hash_value(import_node(package, {file: edited})) != before) == is_reachable


def test_hash_ignores_an_edit_to_a_module_that_is_already_imported(package):
    node = import_node(package)
    before = hash_value(node)
    (package / "rules.py").write_text(PACKAGE["rules.py"].replace("LIMIT = 1", "LIMIT = 22"))
    assert hash_value(node) == before


def define_in_notebook(source):
    namespace = {"__name__": "__main__"}
    exec(source, namespace)
    return namespace["node"]


@pytest.mark.parametrize(
    "template",
    [
        "def node(x, factor={}): return x * factor",
        "def node(x, *, factor={}): return x * factor",
        "def create(factor):\n return lambda x: x * factor\nnode = create({})",
        "FACTOR = {}\ndef node(x): return x * FACTOR",
        "def scale(x): return x * {}\ndef node(x): return [scale(v) for v in x]",
        "def scale(x): return x * {}\ndef node(x): return (lambda: scale(x))()",
        "import math\ndef node(x): return math.log{}0(x)",
        "import math\nscale = [math.sin, math.cos, math.tan][{}]\ndef node(x): return scale(x)",
        "def node(x): return node(x - 1) if x else {}",
        "import functools, numpy\nrow = numpy.zeros(5000)\nrow[2500] = {}\n"
        "node = functools.partial(numpy.add, row)",
        "node = {{'a': {}}}.get",
    ],
)
def test_hash_separates_functions_that_differ_in_bound_state(template):
    first, again, second = (hash_value(define_in_notebook(template.format(n))) for n in (1, 1, 2))
    assert first == again != second


@pytest.mark.parametrize(
    "value",
    [
        partial(print, threading.Lock()),
        np.random.default_rng(0).normal,
        define_in_notebook("class Scale:\n factor = 2\ndef node(x): return x * Scale.factor"),
    ],
)
def test_hash_value_rejects_opaque_state(value):
    with pytest.raises(UnhashableError):
        hash_value(value)
