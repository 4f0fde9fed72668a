"""Lists all that a program may rely on: keys of formats, exports, commands and flags.

At a release, run `python -m tests.promises > fixtures/formats/released/VERSION.txt`, and add the
file's digest to tests/test_promises.py. The lists of earlier releases never change.
"""

import ast
import inspect
import json
import re
from importlib import import_module

import typer
from typer.main import get_command

from cliare.cli.app import app
from cliare.model.data import data_folder
from cliare.model.settings import Settings

#: People write these, so their keys may come to take more types, but never fewer.
WRITTEN = {"assist-settings", "corpus", "fleet-manifest", "policy", "score-model", "settings"}
WRITTEN |= {"truth", "vet-rules"}


def alternatives(schema, definitions, seen):
    """The plain schemas of which a value fits one, each with the definitions that led to it."""
    name = schema.get("$ref", "").rpartition("/")[2]
    if name and name not in seen:
        yield from alternatives(definitions[name], definitions, (*seen, name))
    elif choices := schema.get("anyOf") or schema.get("oneOf"):
        for choice in choices:
            yield from alternatives(choice, definitions, seen)
    else:
        yield schema, seen


def keys(schema, definitions, place, is_written, seen=()):
    """Each key by its place in the document, so that renaming a class changes nothing."""
    found = list(alternatives(schema, definitions, seen))
    types = sorted({plain.get("type", "any") for plain, _ in found})
    yield from (f"{place} is {each}" for each in (types if is_written else [" or ".join(types)]))
    for plain, way in found:
        for value in plain.get("enum", [plain["const"]] if "const" in plain else []):
            yield f"{place} = {value}"
        for key, inner in plain.get("properties", {}).items():
            is_required = key in plain.get("required", ())
            if is_required != is_written:
                yield f"{place}.{key} {'may be left out' if is_written else 'is always there'}"
            yield from keys(inner, definitions, f"{place}.{key}", is_written, way)
        for mark, inner in (("[]", plain.get("items")), (".*", plain.get("additionalProperties"))):
            if isinstance(inner, dict):
                yield from keys(inner, definitions, place + mark, is_written, way)


def formats():
    files = data_folder("schemas").glob("*.schema.json")
    schemas = {file.name.partition(".")[0]: json.loads(file.read_text()) for file in files}
    for stem, schema in ({"settings": Settings.model_json_schema()} | schemas).items():
        yield from keys(schema, schema.get("$defs", {}), f"key {stem}", stem in WRITTEN)


def spelt(annotation):
    text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    return re.sub(r"\b(?:\w+\.)+", "", text).strip("'")


def united(node):
    """The members of a union."""
    if isinstance(node, ast.BinOp):
        return [*united(node.left), *united(node.right)]
    return [ast.unparse(node)]


def signature(name, function):
    """Each parameter's place, types and default; what a call must give; and what comes back."""
    found = inspect.signature(function)
    for at, parameter in enumerate(found.parameters.values()):
        place = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else at
        yield f"export {name}({place}: {parameter.name})"
        if parameter.default is not parameter.empty:
            yield f"export {name}({parameter.name}={parameter.default!r})"
        if parameter.annotation is not parameter.empty:
            for kind in united(ast.parse(spelt(parameter.annotation)).body[0].value):
                yield f"export {name}({parameter.name} takes {kind})"
    needed = (each.name for each in found.parameters.values() if each.default is each.empty)
    yield f"export {name} needs ({', '.join(needed)})"
    if found.return_annotation is not found.empty:
        yield f"export {name} returns {spelt(found.return_annotation)}"


def members(name, kind, is_made_by_users):
    if issubclass(kind, Exception):
        yield from (f"export {name} is a {base.__name__}" for base in kind.__mro__[1:-2])
    ours = [base for base in reversed(kind.__mro__) if base.__module__.startswith("cliare")]
    found = dict.fromkeys(word for base in ours for word in inspect.get_annotations(base))
    found |= {word: member for base in ours for word, member in vars(base).items()}
    for word, member in found.items():
        is_public = not word.startswith(("_", "model_"))
        if is_public:
            yield f"export {name}.{word}"
        if inspect.isfunction(member) and (is_public or (word == "__init__" and is_made_by_users)):
            yield from signature(f"{name}.{word}", member)


def exports():
    for package in map(import_module, ("cliare", "cliare.assist")):
        for word in package.__all__:
            name, value = f"{package.__name__}.{word}", getattr(package, word)
            yield f"export {name}"
            if inspect.isfunction(value):
                yield from signature(name, value)
            elif inspect.isclass(value):
                yield from members(name, value, package.__name__ != "cliare")


def commands(command, line):
    yield f"command {line}"
    context = typer.Context(command)
    for option in (each for each in command.params if each.opts[0].startswith("-")):
        yield from (f"flag {line} {word}" for word in (*option.opts, *option.secondary_opts))
        shown = (option.get_help_record(context) or [""])[0]
        for choices in re.findall(r"[<\[](\w+(?:\|\w+)+)", shown):
            yield from (f"flag {line} {option.opts[0]} {word}" for word in choices.split("|"))
    for word in command.list_commands(None) if hasattr(command, "list_commands") else ():
        yield from commands(command.get_command(None, word), f"{line} {word}")


def offered():
    return {*formats(), *exports(), *commands(get_command(app), "cliare")}


if __name__ == "__main__":
    print(*sorted(offered()), sep="\n")
