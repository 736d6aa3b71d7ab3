import ast
import doctest
import importlib
import inspect
import pkgutil
import subprocess
import sys
import tomllib
from importlib import metadata, resources
from pathlib import Path

import pytest

import maskshap

ROOT = Path(__file__).parent.parent
MODULES = [module.name for module in pkgutil.walk_packages(maskshap.__path__, "maskshap.")]


def loaded_after(code):
    script = f"import sys; before = set(sys.modules); {code}; print(*set(sys.modules) - before)"
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    return {name.partition(".")[0] for name in output.decode().split()}


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_in_docstrings_are_true(name):
    module = importlib.import_module(name)
    written = inspect.getsource(module).count(">>> ")
    assert doctest.testmod(module) == (0, written)  # none failed, and none was overlooked


def test_masking_an_array_loads_no_heavy_library():
    loaded = loaded_after("import maskshap; maskshap.mdav([[0], [1]], 2); maskshap.explain")
    assert not loaded & {"pandas", "matplotlib", "sklearn"}


def test_formulas_need_only_numpy_and_the_standard_library():
    formulas = ", ".join(name for name in MODULES if name.startswith("maskshap.formulas."))
    others = loaded_after(f"import {formulas}") - loaded_after("import maskshap")
    others -= sys.stdlib_module_names
    assert {name for name in others if "cython" not in name} == {"numpy"}


@pytest.mark.parametrize("name", maskshap.__all__)
def test_every_public_name_loads_and_is_documented(name):
    assert name in dir(maskshap)
    # A dataclass makes up a `__doc__` where it has none, so look in the source.
    [definition] = ast.parse(inspect.getsource(getattr(maskshap, name))).body
    assert ast.get_docstring(definition)


def test_an_unknown_name_is_an_attribute_error():
    assert not hasattr(maskshap, "mdva")


def test_the_package_is_typed_and_knows_its_version():
    assert resources.files("maskshap").joinpath("py.typed").is_file()
    assert maskshap.__version__ == metadata.version("maskshap")


def test_the_lowest_versions_tested_are_the_lowest_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    declared = project["dependencies"] + project["optional-dependencies"]["dask"]
    tested = (ROOT / "tests" / "lowest.txt").read_text(encoding="utf-8").splitlines()[1:]
    assert tested == [requirement.replace(">=", "==") for requirement in declared]
