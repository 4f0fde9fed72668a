"""Each declared dependency is used, and each used one is declared."""

import ast
import re
import sys
import tomllib
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]
FOR_CONTRIBUTORS = {"fuzz", "lint", "test"}
#: Modules whose distribution has another name.
DISTRIBUTIONS = {"markdown_it": "markdown-it-py", "sklearn": "scikit-learn", "yaml": "pyyaml"}
#: snowballstemmer loads the first, and pytest the others.
LOADED_BY_OTHERS = {"pystemmer", "pytest-xdist", "syrupy"}


def requirements(extras):
    return [line for extra in extras for line in EXTRAS[extra] if not line.startswith("cliare[")]


def names(lines):
    return {re.match(r"[\w.-]+", line)[0].lower() for line in lines}


@cache
def imported(folder):
    modules = set()
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module)
    tops = {module.partition(".")[0] for module in modules}
    tops -= {*sys.stdlib_module_names, "benchmarks", "cliare", "tests"}
    return {DISTRIBUTIONS.get(top, top.replace("_", "-")) for top in tops}


FOR_USERS = [*PROJECT["dependencies"], *requirements(EXTRAS.keys() - FOR_CONTRIBUTORS)]


def test_the_package_declares_what_it_imports_and_no_more():
    assert imported("cliare") == names(FOR_USERS) - LOADED_BY_OTHERS


def test_the_tests_and_benchmarks_declare_what_they_import_and_no_more():
    used = imported("tests") | imported("benchmarks") | imported("fixtures")
    declared = names(requirements(["fuzz", "test"])) - LOADED_BY_OTHERS
    assert used - names(FOR_USERS) == declared - (used & names(FOR_USERS))


def test_whatever_a_user_installs_has_a_floor():
    assert [line for line in FOR_USERS if ">=" not in line.partition(";")[0]] == []
