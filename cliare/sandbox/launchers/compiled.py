"""The launchers that build first. What they built last may be stale, so all are refused."""

from __future__ import annotations

import glob
import operator
import os
import tomllib
from functools import reduce
from pathlib import Path
from typing import Any

from cliare.model.errors import InputError
from cliare.model.escape import for_shell
from cliare.model.files import read_text
from cliare.sandbox.launchers.launch import Launch, nearest, scan_line
from cliare.sandbox.shims import upwards

_BUILDS = "builds the program on each call"
_CARGO_VALUES = (
    *("--bin", "--example", "-p", "--package", "--profile", "--target", "--target-dir"),
    *("--manifest-path", "-F", "--features", "-j", "--jobs", "--config", "--color"),
)


def cargo_run(launch: Launch) -> None:
    """`cargo run --release --`"""
    parts = launch.split(_CARGO_VALUES)
    options = parts.options
    named = options.get("--manifest-path")
    manifest = Path(named) if named else nearest("Cargo.toml")
    if manifest is None:
        return
    above = (folder / manifest.name for folder in upwards(str(manifest.parent)))
    root = next((m for m in above if m.exists() and "workspace" in _toml(m)), manifest)
    target = options.get("--target-dir") or os.environ.get("CARGO_TARGET_DIR")
    profile = "release" if options.keys() & {"-r", "--release"} else options.get("--profile", "dev")
    program = Path(
        target or os.path.relpath(root.parent / "target"),
        options.get("--target", ""),
        "debug" if profile == "dev" else profile,
        "examples" if "--example" in options else "",
        options.get("--example") or options.get("--bin") or _binary(manifest, root, options),
    )
    build = for_shell(["cargo", *launch.launcher[1:-1], "build", *parts.typed])
    raise launch.refusal(_BUILDS, build, scan_line([str(program), *parts.command]))


def go_run(launch: Launch) -> None:
    """`go run ./cmd/tool`"""
    parts = launch.split(("-tags", "-ldflags", "-mod", "-C"))
    if not parts.command:
        return
    package, *args = parts.command
    folder = os.path.dirname(package) if package.endswith(".go") else package.partition("@")[0]
    program = f"bin/{os.path.basename(os.path.abspath(folder))}"
    build = for_shell(["go", "build", *parts.typed, "-o", program, package])
    raise launch.refusal(_BUILDS, build, scan_line([program, *args]))


def dotnet_run(launch: Launch) -> None:
    """`dotnet run --project app --`"""
    parts = launch.split(("--project", "-c", "--configuration", "-f", "--framework"))
    place = Path(parts.options.get("--project", "."))
    project = place if place.is_file() else next(iter(sorted(place.glob("*.??proj"))), None)
    if project is None:
        return
    out = project.parent / "bin" / "out"
    build = for_shell(["dotnet", "build", str(project), "-o", str(out)])
    raise launch.refusal(_BUILDS, build, scan_line([str(out / project.stem), *parts.command]))


def _binary(manifest: Path, root: Path, options: dict[str, str]) -> str:
    """The name of the program that `cargo run` would choose."""
    wanted = options.get("-p") or options.get("--package")
    if wanted or "package" not in _toml(manifest):
        patterns = _field(_toml(root), "workspace", "members")
        folders = map(str, patterns) if isinstance(patterns, list) else ()
        found = (glob.glob(os.path.join(root.parent, folder, root.name)) for folder in folders)
        members = (Path(member) for each in found for member in sorted(each))
        runnable = [m for m in members if "bin" in _toml(m) or (m.parent / "src/main.rs").exists()]
        chosen = (m for m in runnable if wanted in (None, _field(_toml(m), "package", "name")))
        manifest = next(chosen, manifest)
    places = (("package", "default-run"), ("bin", 0, "name"), ("package", "name"))
    names = (_field(_toml(manifest), *keys) for keys in places)
    return str(next(filter(None, names), wanted or "NAME"))


def _field(table: Any, *keys: str | int) -> Any:
    """The value at these keys, or None where the file has another shape."""
    try:
        return reduce(operator.getitem, keys, table)
    except (LookupError, TypeError):
        return None


def _toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path} is not TOML ({error}). Correct it, or name the program."
        ) from None
