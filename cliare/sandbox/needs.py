"""Works out, without running it, what a target needs from the home folder and from PATH."""

from __future__ import annotations

import os
import re
import shutil
from glob import escape, glob
from pathlib import Path

from cliare.sandbox.home import Home
from cliare.sandbox.resolve import SCRIPT_SUFFIXES
from cliare.sandbox.shebang import env_program, read_head, read_shebang
from cliare.sandbox.shims import VERSION_FILES, chosen_versions, manager_of, which

SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin", "/usr/local/sbin", "/usr/sbin", "/sbin")

_CODE_FOLDERS = ("bin", "lib", "lib64", "libexec")
_PROJECT_MARKERS = ("pyproject.toml", "setup.py", "package.json", "Gemfile", "composer.json")
_SHELLS = ("sh", "bash", "dash", "zsh", "ksh")
#: What a version manager keeps beside its `shims` folder, apart from the user's settings.
_MANAGER_FOLDERS = (
    *(*_CODE_FOLDERS, "shims", "versions", "version", "installs", "plugins", "completions"),
    *("pyenv.d", "rbenv.d", "nodenv.d"),
)
#: For each version manager with shims, the variable that names its root.
_MANAGERS = {
    **{name: f"{name.upper()}_ROOT" for name in VERSION_FILES},
    "asdf": "ASDF_DATA_DIR",
    "mise": "MISE_DATA_DIR",
}
_MAX_SCRIPT_BYTES = 64 * 1024
_PATH_IN_SCRIPT = re.compile(r"""(\$HOME|\$\{HOME\}|~)?"?(/[^\s"'`$;:|&<>(){}*?\\\0]+)""")
_QUOTED_PATH = re.compile(r"""["'](/[^"'\n\0]+)["']""")
_COMMAND_IN_SCRIPT = re.compile(r"(?:^[ \t]*|\bexec[ \t]+)([A-Za-z][\w.+-]*)[ \t]", re.MULTILINE)


class Needs:
    """Follows links, #! lines, wrapper scripts and the layouts of installers."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._seen: set[str] = set()
        #: Real paths within the home.
        self.readable: set[str] = set()
        #: Folders for PATH, most important first.
        self.path: list[str] = []
        #: Variables that lead a launcher to its files now that HOME is elsewhere.
        self.env: dict[str, str] = {}
        #: Paths below HOME that a launcher names, and where they really are.
        self.home_links: dict[str, str] = {}
        #: It runs in a virtual environment whose installer compiled nothing.
        self.lacks_bytecode = False

    def add_command(self, argv: tuple[str, ...]) -> None:
        self.path.append(os.path.dirname(argv[0]))
        self.add_program(argv[0])
        if os.path.basename(argv[0]) == "env" and (name := env_program(list(argv[1:]))):
            self._add_from_path(name)
        for word in argv[1:]:
            for path in word.rpartition("=")[2].split(os.pathsep):
                if not os.path.isabs(path):
                    continue
                if _is_code(path) or word == argv[1]:
                    self.add_program(path)
                # A class path may end in `*`, for each jar of a folder.
                self._allow(path.removesuffix("/*"))
        if "-m" in argv[1:-1]:
            self._add_local_module(argv[argv.index("-m") + 1])
            self._add_user_site()

    def add_program(self, path: str) -> None:
        if path in self._seen or not os.path.exists(path):
            return
        self._seen.add(path)
        folder = os.path.realpath(os.path.dirname(path))
        self._add_prefix(folder)
        self._add_rustup(path)
        if os.path.islink(path):
            self.add_program(os.path.join(folder, os.readlink(path)))
            return
        self._allow(path)
        self._add_dotnet(path)
        self._add_project(folder)
        shebang = read_shebang(path)
        if shebang:
            self.add_program(shebang.interpreter)
            if shebang.looked_up:
                self._add_from_path(shebang.looked_up)
        interpreter = os.path.basename(shebang.looked_up or shebang.interpreter) if shebang else ""
        if interpreter in _SHELLS or path.endswith(".sh"):
            self._add_wrapped(path, folder)
        elif interpreter.startswith("python") or path.endswith(".py"):
            self._add_user_site()

    def _allow(self, path: str) -> None:
        real, home = os.path.realpath(path), self._home
        if not home.hides(real) or not os.path.exists(real):
            return
        if not home.holds_credentials(real) and not home.is_too_broad(real):
            self.readable.add(real)

    def _add_from_path(self, name: str) -> None:
        if found := which(name):
            if os.path.dirname(found) not in SYSTEM_PATH:
                self.path.append(os.path.dirname(found))
            self.add_program(found)

    def _add_prefix(self, folder: str) -> None:
        """A program in `PREFIX/bin` keeps the rest of itself elsewhere in PREFIX."""
        if folder in self._seen:
            return
        self._seen.add(folder)
        self._allow(folder)
        prefix, name = os.path.split(folder)
        if name == "shims":
            self._add_version_manager(prefix)
        elif name in ("bin", "sbin", "libexec"):
            for part in ("", *_CODE_FOLDERS):
                self._allow(os.path.join(prefix, part))
            self._add_virtual_environment(prefix)
            if self._home.hides(prefix) or prefix not in ("/", "/usr"):
                self._add_site_packages(prefix)

    def _add_project(self, folder: str) -> None:
        """A script may import from anywhere in its package, and from the packages beside that."""
        if not self._home.hides(folder):
            return
        if "/node_modules/" in folder + "/":
            self._allow(folder.partition("/node_modules")[0] + "/node_modules")
        for parent in (Path(folder), *Path(folder).parents):
            if self._home.is_too_broad(str(parent)):
                return
            if any(os.path.exists(parent / marker) for marker in _PROJECT_MARKERS):
                self._allow(str(parent))
                return

    def _add_virtual_environment(self, prefix: str) -> None:
        settings = _text(f"{prefix}/pyvenv.cfg")
        if settings or os.path.isdir(f"{prefix}/conda-meta"):
            # An environment holds only what was installed, even if it is `~/.venv`.
            if self._home.hides(prefix) and prefix not in self._home.hidden:
                self.readable.add(prefix)
            self._allow(f"{prefix}/pyvenv.cfg")
        if base := re.search(r"^home\s*=\s*(.+?)\s*$", settings, re.MULTILINE):
            self._add_prefix(os.path.realpath(base[1]))
            packages = f"{escape(prefix)}/lib/python*/site-packages/*"
            sources, compiled = (
                glob(f"{packages}/{end}") for end in ("__init__.py", "__pycache__")
            )
            self.lacks_bytecode |= 2 * len(compiled) < len(sources)

    def _add_site_packages(self, prefix: str) -> None:
        """Editable installs leave their code where it was, and a pointer to it here."""
        for site in glob(f"{escape(prefix)}/lib/python*/*-packages"):
            for pointer in glob(f"{escape(site)}/*.pth") + glob(f"{escape(site)}/*.egg-link"):
                for line in _text(pointer).splitlines():
                    if line.strip() and not line.startswith(("#", "import ", "import\t")):
                        self._allow(os.path.join(site, line.strip()))
            for finder in glob(f"{escape(site)}/_*editable*.py"):
                for path in _QUOTED_PATH.findall(_text(finder)):
                    self._allow(path)
                    self._allow(path + ".py")

    def _add_user_site(self) -> None:
        """Python finds what `pip install --user` installed through HOME."""
        base = os.environ.get("PYTHONUSERBASE") or f"{self._home.path}/.local"
        if sites := glob(f"{escape(base)}/lib/python*/site-packages"):
            self.env["PYTHONUSERBASE"] = base
            for site in sites:
                self._allow(site)
            self._add_site_packages(base)

    def _add_local_module(self, module: str) -> None:
        """`python -m` looks in the working folder, which a probe does not share with the user."""
        top = module.partition(".")[0]
        if os.path.isfile(f"{top}.py") or glob(f"{escape(top)}/*.py"):
            self.env["PYTHONPATH"] = os.getcwd()
            self._allow(os.getcwd())

    def _add_version_manager(self, root: str) -> None:
        name = manager_of(root)
        for part in _MANAGER_FOLDERS:
            self._allow(f"{root}/{part}")
        for version in glob(f"{escape(root)}/versions/*"):
            self._add_site_packages(version)
        if name not in _MANAGERS:
            return
        self.env[_MANAGERS[name]] = root
        if name not in VERSION_FILES:
            for settings in (".tool-versions", f".config/{name}/config.toml"):
                self._link_into_home(settings)
        elif versions := chosen_versions(name, root):
            self.env[f"{name.upper()}_VERSION"] = ":".join(versions)

    def _add_dotnet(self, path: str) -> None:
        """A .NET program is a small host, which finds the runtime through a variable."""
        is_host = os.path.exists(f"{path}.runtimeconfig.json")
        if not (is_host or os.path.basename(path) == "dotnet"):
            return
        driver = shutil.which("dotnet") if is_host else path
        beside = driver and os.path.dirname(os.path.realpath(driver))
        if root := (is_host and os.environ.get("DOTNET_ROOT")) or beside:
            self.env["DOTNET_ROOT"] = root
            for part in ("host", "shared"):
                self._allow(f"{root}/{part}")

    def _add_rustup(self, path: str) -> None:
        """`cargo` and its kin are links to rustup, which picks the real one from a toolchain."""
        rustup = os.path.join(os.path.dirname(path), "rustup")
        if not (os.path.exists(rustup) and os.path.samefile(path, rustup)):
            return
        root = os.environ.get("RUSTUP_HOME") or f"{self._home.path}/.rustup"
        self.env["RUSTUP_HOME"] = root
        if toolchain := os.environ.get("RUSTUP_TOOLCHAIN"):
            self.env["RUSTUP_TOOLCHAIN"] = toolchain
        for part in ("toolchains", "settings.toml", "update-hashes"):
            self._allow(f"{root}/{part}")

    def _add_wrapped(self, script: str, folder: str) -> None:
        """The programs that a shell script names. The data files that it names stay hidden."""
        text = re.sub(r"(?m)^[ \t]*#.*", "", _text(script))
        for name in dict.fromkeys(_COMMAND_IN_SCRIPT.findall(text)):
            found = shutil.which(name)
            if found and os.path.dirname(found) not in SYSTEM_PATH:
                self._add_from_path(name)
        named = [*_PATH_IN_SCRIPT.findall(text), *(("", p) for p in _QUOTED_PATH.findall(text))]
        for from_home, path in dict.fromkeys(named):
            # After a variable, as in "$here/../app", a path is most often relative to the script.
            for candidate in (self._home.path + path,) if from_home else (path, folder + path):
                if _is_code(candidate) and os.path.dirname(candidate) not in SYSTEM_PATH:
                    self.add_program(candidate)
                    if from_home:
                        self._link_install(os.path.normpath(candidate))

    def _link_install(self, program: str) -> None:
        """Links the widest readable folder, since a program looks for its files around itself."""
        for path in (*reversed(Path(program).parents), Path(program)):
            if path.is_relative_to(self._home.path) and (
                os.path.realpath(path) in self.readable or str(path) == program
            ):
                self._link_into_home(str(path.relative_to(self._home.path)))
                return

    def _link_into_home(self, name: str) -> None:
        path = f"{self._home.path}/{name}"
        if os.path.exists(path):
            self._allow(path)
            self.home_links[name] = path


def _is_code(path: str) -> bool:
    return os.path.isfile(path) and (os.access(path, os.X_OK) or path.endswith(SCRIPT_SUFFIXES))


def _text(path: str) -> str:
    return os.fsdecode(read_head(path, _MAX_SCRIPT_BYTES)).replace("\0", "")


def install_paths(home: Home, path: str) -> set[str]:
    """What to make readable for a program that was refused this path."""
    if not _is_code(path):
        return {path}
    needs = Needs(home)
    needs.add_program(path)
    return needs.readable or {path}
