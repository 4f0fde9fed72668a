"""From the words that the user typed to a target that can be started from any folder."""

from __future__ import annotations

import hashlib
import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence

from cliare.model.errors import CannotMeasureError, InputError
from cliare.model.target import Target
from cliare.sandbox.launchers import node, python, without_launcher
from cliare.sandbox.launchers.launch import Launch
from cliare.sandbox.shebang import read_head, read_shebang
from cliare.sandbox.shims import behind_shim

_INTERPRETER = re.compile(
    r"(python|pypy|node|nodejs|deno|bun|tsx|ruby|perl|php|lua|luajit|java|dotnet|Rscript|pwsh"
    r"|(ba|da|z|k|fi)?sh)[\d.]*t?"
)
SCRIPT_SUFFIXES = (
    *(".py", ".pyz", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".phar", ".lua"),
    *(".sh", ".bash", ".jar", ".dll", ".ps1"),
)
#: Interpreter options whose value is program text or a module's name, and so never a path.
_CODE_OPTIONS = ("-m", "-c", "-e")
_SEARCH_PATH_OPTIONS = ("-cp", "-classpath", "--class-path")
_JAVA_VALUE_OPTION = re.compile(r"-cp|-classpath|-p|--[a-z-]*(path|modules|opens|exports|reads)")
_JAVA_CLASS = re.compile(r"[\w$]+(\.[\w$]+)*")
_EXECUTABLE_MAGIC = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"\xca\xfe\xba\xbf")


def resolve_target(words: Sequence[str], name: str | None = None) -> Target:
    if os.name == "nt" or sys.platform.startswith(("win", "cygwin")):
        raise CannotMeasureError(
            "cliare cannot contain a program on Windows. Run it under WSL: "
            "https://learn.microsoft.com/windows/wsl/install"
        )
    if not words or not words[0]:
        raise InputError("No target was given. Name a program, as in `cliare scan git`.")
    direct = without_launcher(_with_interpreter(words))
    program = behind_shim(_find_program(direct[0]))
    _check_startable(program)
    interpreted = _INTERPRETER.fullmatch(os.path.basename(program)) is not None
    args, script, module = _resolve_arguments(direct[1:], interpreted=interpreted)
    if os.path.basename(program) == "java" and not (script or module):
        args, script, module = _with_main_class(args)
    resolved = script or program
    digest, size = _measure(resolved)
    declared = node.declared_name(resolved) if direct[0] != words[0] else None
    return Target(
        name=name or module or declared or os.path.basename(resolved),
        requested=tuple(words),
        argv=(program, *args),
        resolved=resolved,
        binary_sha256=digest,
        size_bytes=size,
    )


def _with_interpreter(words: Sequence[str]) -> Sequence[str]:
    """Spells out a #! line that names a launcher, such as `#!/usr/bin/env -S uv run`."""
    shebang = read_shebang(shutil.which(os.path.expanduser(words[0])) or "")
    if shebang is None or shebang.command[:2] != ("uv", "run"):
        return words
    options = [word for word in shebang.command[2:] if word != "--script"]
    names_program = Launch((), tuple(options)).split(python.TAKE_VALUES).command
    script = [] if names_program else ["--script"]
    return ["uv", "run", *options, *script, _find_program(words[0]), *words[1:]]


def _absolute(path: str) -> str:
    """Keeps the last name as it is, because multi-call programs read argv[0]."""
    folder, name = os.path.split(path)
    # Tidying `link/..` away would lead somewhere else than the kernel goes.
    if ".." in folder.split("/"):
        return os.path.join(os.path.realpath(folder), name)
    return os.path.abspath(path)


def _find_program(word: str) -> str:
    if "/" in word:
        path = _absolute(os.path.expanduser(word))
        if os.path.exists(path):
            return path
        if os.path.islink(path):
            raise CannotMeasureError(
                f"{word} is a link to {os.readlink(path)}, which does not exist. Reinstall it."
            )
        problem, remedy = f"{word} does not exist.", "Check the path."
    else:
        if found := shutil.which(word):
            return _absolute(found)
        problem, remedy = f"{word} was not found on PATH.", "Install it, or give its path."
        if os.path.isfile(word):
            remedy = f"To scan the file in this folder, write {shlex.quote('./' + word)}."
    if len(parts := word.split()) > 1 and shutil.which(parts[0]):
        remedy = f"Give a multi-word target without quotes: `cliare scan -- {word}`."
    raise CannotMeasureError(f"{problem} {remedy}")


def _check_startable(path: str) -> None:
    quoted = shlex.quote(path)
    if os.path.isdir(path):
        raise CannotMeasureError(f"{path} is a folder. Name the program inside it.")
    if not os.path.isfile(path):
        raise CannotMeasureError(f"{path} is not a regular file. Name a program.")
    if not os.access(path, os.X_OK):
        raise CannotMeasureError(
            f"{path} is not executable. Run `chmod +x {quoted}`, or name its interpreter: "
            f"`cliare scan -- INTERPRETER {quoted}`."
        )
    shebang = read_shebang(path)
    if shebang is None:
        if os.access(path, os.R_OK) and not read_head(path, 4).startswith(_EXECUTABLE_MAGIC):
            raise CannotMeasureError(
                f"{path} is not a program for this system and has no #! line. Add one, or name "
                f"its interpreter: `cliare scan -- INTERPRETER {quoted}`."
            )
        return
    if shebang.ends_in_crlf:
        raise CannotMeasureError(
            f"The #! line of {path} ends in a carriage return (CRLF), so its interpreter cannot "
            f"be found. Convert the file to LF line ends, as with `dos2unix {quoted}`."
        )
    if not (os.path.isfile(shebang.interpreter) and os.access(shebang.interpreter, os.X_OK)):
        raise CannotMeasureError(
            f"The #! line of {path} names the interpreter {shebang.interpreter!r}, which does not "
            "exist or is not executable. Install it, or correct that line."
        )
    if shebang.looked_up and not shutil.which(shebang.looked_up):
        raise CannotMeasureError(
            f"The #! line of {path} names the interpreter {shebang.looked_up!r}, which is not on "
            "PATH. Install it, or correct that line."
        )


def _resolve_arguments(
    words: Sequence[str], *, interpreted: bool
) -> tuple[list[str], str | None, str | None]:
    """Returns the arguments with paths made absolute, the script, and the module."""
    args: list[str] = []
    script = module = None
    for previous, word in zip(["", *words], words, strict=False):
        if interpreted and previous in _CODE_OPTIONS:
            module = word if previous == "-m" else None
            interpreted = False
        elif interpreted and previous in _SEARCH_PATH_OPTIONS:
            word = os.pathsep.join(map(_absolute, word.split(os.pathsep)))
        elif word.startswith("-"):
            option, _, value = word.partition("=")
            if _is_path(value):
                word = f"{option}={_absolute(value)}"
        elif interpreted and (entry := _entry_point(word)):
            word, script, interpreted = _absolute(word), entry, False
        elif interpreted and word.endswith(SCRIPT_SUFFIXES):
            raise CannotMeasureError(f"The script {word} does not exist. Check the path.")
        elif _is_path(word):
            word = _absolute(word)
        args.append(word)
    if script and os.path.basename(script) in ("__main__.py", "package.json"):
        module = os.path.basename(os.path.dirname(script))
    return args, script, module


def _with_main_class(args: list[str]) -> tuple[list[str], str | None, str | None]:
    """For `java -cp . Main`: the arguments with a class path, the class's file, and its name."""
    pairs = list(zip(["", *args], args, strict=False))
    operands = (word for before, word in pairs if not _JAVA_VALUE_OPTION.fullmatch(before))
    main = next((word for word in operands if not word.startswith(("-", "@"))), "")
    if not _JAVA_CLASS.fullmatch(main):
        return args, None, None
    search = next((word for before, word in pairs if before in _SEARCH_PATH_OPTIONS), None)
    if search is None:
        # Java would look in the working folder, which a probe does not share with the user.
        entries = os.environ.get("CLASSPATH", ".").split(os.pathsep)
        search = os.pathsep.join(map(_absolute, entries))
        args = ["-cp", search, *args]
    entries = search.split(os.pathsep)
    files = [*(f"{entry}/{main.replace('.', '/')}.class" for entry in entries), *entries]
    return args, next(filter(os.path.isfile, files), None), main.rpartition(".")[2]


def _entry_point(word: str) -> str | None:
    """The file that an interpreter would start from, given this word."""
    for path in (word, f"{word}/__main__.py", f"{word}/package.json"):
        if word and os.path.isfile(path):
            return _absolute(path)
    return None


def _is_path(word: str) -> bool:
    """A bare word is a subcommand, even if a file here has its name: `cargo build`."""
    return ("/" in word or "." in word) and os.path.exists(word)


def _measure(path: str) -> tuple[str, int]:
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest(), os.fstat(file.fileno()).st_size
    except OSError as error:
        raise CannotMeasureError(
            f"Cannot read {path}: {error.strerror}. Check its permissions."
        ) from error
