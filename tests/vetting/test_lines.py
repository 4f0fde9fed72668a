import json
import os
import shutil

import jsonschema
import pytest

from cliare import InputError
from cliare.model.data import data_folder
from cliare.vetting.line import vet_line

ALLOWED = [
    "orchard list && orchard status | peek a.txt",
    "orchard tidy --dry-run",
    "orchard row",
    "peek 'a.txt' \"b.txt\" src/token.py 2>/dev/null >&2",
    "peek '|' \\;",
    "peek absent conf",
    "peek src src/token/a.go",
    "peek src/*.txt ./*.txt",
    "cd src && peek ../a.txt",
    "cd src; peek c.txt",
    "(cd src) && peek a.txt",
    'echo "at $(orchard list) `orchard status`" $?',
    'for f in a.txt src/*.txt; do peek "$f"; done',
    "f=a.txt; peek $f",
    'while IFS= read -r line; do echo "$line"; done < a.txt',
    "if [ -f a.txt ]; then peek a.txt; elif [[ -d src && -d . ]]; then :; else pwd; fi",
    "peek a.txt <<'END' | sizes\n$(orchard zap)\nEND",
    "peek a.txt <<< text",
    "peek <(orchard list)",
    "LC_ALL=C env NO_COLOR=1 nice -n 5 orchard list",
    "time command orchard list",
    "set -euo pipefail; command -v orchard; printf '%s\\n' a",
    "sizes src | xargs -n 1 sizes",
    "orchard list \\\n  # and nothing more",
]
# Each with a part of its reason.
ASKED = {
    "orchard add pear": "writes",
    "orchard row --fell north": "destroy",
    "peek --output b.txt a.txt": "writes",
    "peek a.txt > b.txt": "writes a file",
    "peek a.txt >& b.txt": "writes a file",
    "peek a.txt 2>/dev/null --output=b.txt": "writes",
    "sieve true": "unknown effect",
    "orchard key": "print a secret",
    "stranger list": "not in the library",
    "./orchard list": "not the program",
    "peek $(orchard list)": "could become a flag",
    "peek *.txt": "could become a flag",
    'for f in *; do peek "$f"; done': "could become a flag",
    'for f in a.txt --output=b; do peek "$f" a.txt; done': "writes",
    "f=a.txt; f=--output=b; peek $f": "could become a flag",
    "false && f=a.txt; peek $f": "could become a flag",
    "f='a.txt --output=b'; peek $f": "could become a flag",
    "f=a.txt; read f; peek $f": "could become a flag",
    "peek a.txt | xargs sizes": "any path",
    "sizes src | xargs peek": "could become a flag",
    "sizes src | xargs sizes < a.txt": "any path",
    "echo $API_KEY": "may be a secret",
    "PATH=. orchard list": "change what runs",
    "env LD_PRELOAD=x orchard list": "change what runs",
    "path=(.); orchard list": "not understood",
    "for PATH in .; do orchard list; done": "change what runs",
    "printf -v PATH .": "set a variable",
    "[[ 'a[$(orchard zap)]' -eq 1 ]]": "run a word",
    "export PATH=.": "not understood",
    "orchard() { :; }; orchard list": "not understood",
    "eval orchard list": "may run anything",
    "env": "every variable",
    "env -S 'orchard zap'": "not understood",
    "peek ../home/x": "outside",
    "peek ~/x": "outside",
    "peek away/x": "outside",
    "peek ./aw*/x": "outside",
    "peek a.txt < /etc/hosts": "outside",
    "cd away": "outside",
    "cd missing; peek ../home/x": "outside",
    "(cd src); peek ../a.txt": "outside",
    "cd src & peek ../a.txt": "outside",
    "peek conf/.env": "secret",
    "peek settings": "secret",
    "peek HEAD:id_rsa": "secret",
    "peek conf/.e*": "Shells differ",
    "peek https://example.org": "address",
    "peek {a.txt,/etc/hosts}": "its own way",
    "peek a.txt <<END\n`orchard zap`\nEND": "here-document",
    "peek --out\\\nput=b a.txt": "another way",
    "peek a.txt\u00a0b.txt": "unusual space",
    'f=a.txt; peek "$f:h/x"': "its own way",
    'echo "$HOME[PATH=0]"': "its own way",
    'peek ""=ls': "its own way",
    'f=a.txt; while peek $f; do read "f"; done': "change what runs",
    "f=a.txt; while peek $f; do LC_ALL=C read f; done": "could become a flag",
    "cd nowhere/../src; peek ../a.txt": "outside",
    "<nowhere cd src; peek ../a.txt": "outside",
    "peek @a.txt": "further arguments",
    "peek http:host/x": "address",
    "peek 'null//env'": "variables",
    "peek .git/config": "secret",
    "peek key.pem.bak": "secret",
    "peek text conf": "may be secret",
    "peek 'x.+' .": "may be secret",
    "orchard season --sinces x": "no flag",
    "orchard list; if": "does not parse",
    "orchard ls": "alias",
    "orchard lsit=x; orchard list": "no command",
    "echo " + "a" * 20_000: "longer than",
    "echo " + "$(echo " * 200 + ")" * 200: "nests",
    "for a in 1 2 3 4 5 6 7 8; do " * 4 + ":" + "; done" * 4: "too many",
    "": "empty",
}


@pytest.mark.parametrize("line", ALLOWED)
def test_a_line_that_only_reads_is_allowed(vet, line):
    found = vet(line)
    assert (found.decision, found.effect) == ("allow", "read"), found.reason


@pytest.mark.parametrize("line", ASKED, ids=lambda line: line[:50])
def test_any_other_is_asked_about(vet, line):
    found = vet(line)
    assert (found.decision, ASKED[line] in found.reason) == ("ask", True), found.reason


def test_a_slip_is_denied_with_the_whole_line_repaired(vet):
    found = vet("orchard add 'é' &&  orchard stauts | peek --nubmer a.txt > out")
    assert found.decision == "deny"
    assert found.suggestion == "orchard add 'é' &&  orchard status | peek --number a.txt > out"
    assert "[aliases]" in found.reason


def test_a_plugin_or_an_alias_explains_a_near_miss(vet, user, tmp_path, monkeypatch):
    assert vet("orchard stauts").decision == "deny"
    assert vet("echo stauts=status; orchard stauts").decision == "ask"
    shutil.copy(shutil.which("peek"), tmp_path / "orchard-stauts")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert vet("orchard stauts").decision == "ask"
    (tmp_path / "config/cliare/vet.toml").write_text(
        '[aliases]\n"orchard stauts" = "orchard status"'
    )
    assert vet("orchard stauts").decision == "allow"


def test_the_users_rules_come_first_and_a_project_only_tightens(vet, user, tmp_path):
    rules = 'allow = ["orchard add", "stranger l*"]\nask = "peek"\ndeny = ["orchard status"]'
    (tmp_path / "config/cliare/vet.toml").write_text(rules, encoding="utf-16", newline="\r\n")
    lines = [
        "orchard add x",
        "stranger list",
        "peek a.txt",
        "orchard --json status",
        "orchard add x >y",
    ]
    assert [vet(line).decision for line in lines] == ["allow", "allow", "ask", "deny", "ask"]
    (user / "cliare.toml").write_text(
        '[vet]\nallow = ["orchard zap", "peek"]\nask = ["orchard add"]'
    )
    assert {
        vet(line, "src").decision for line in ("orchard zap", "peek c.txt", "orchard add x")
    } == {"ask"}
    (tmp_path / "config/cliare/vet.toml").write_text("alow = []")
    with pytest.raises(InputError, match="alow"):
        vet("orchard list")


def test_only_an_unknown_effect_can_be_confined(vet, user):
    lines = ("sieve true | peek a.txt", "sieve true > x", "sieve ~/x", "stranger", "orchard add x")
    assert [vet_line(line, str(user)).confinable for line in lines] == [True, *[False] * 4]


def test_a_home_is_no_project(vet, tmp_path):
    (tmp_path / "home/.profile").touch()
    decisions = [vet(f"peek {name}", tmp_path / "home").decision for name in ("x", ".profile", ".")]
    assert decisions == ["allow", "ask", "ask"]


def test_the_command_gives_its_decision_as_an_exit_code(vet, user, cliare):
    lines = ("orchard list", "orchard lsit", "orchard zap")
    assert [cliare("vet", line, "--cwd", user).code for line in lines] == [0, 1, 3]
    printed = json.loads(cliare("vet", "orchard lsit", "--cwd", user, "--format", "json").stdout)
    jsonschema.validate(
        printed, json.loads((data_folder("schemas") / "vetting.schema.json").read_text())
    )
    assert printed["suggestion"] == "orchard list"
    assert cliare("vet", "pwd", "--cwd", "nowhere").code == 2


def test_a_long_path_is_quoted_with_the_name_of_its_file(vet):
    reason = vet(f"echo < /{'deep/' * 40}notes.txt").reason
    assert "deep/notes.txt` is outside the project" in reason
    assert len(reason) < 200
