"""A call that writes is never allowed, wherever in a line it stands."""

import random
import re

import pytest

pytestmark = pytest.mark.slow

READS = ["orchard list", "peek a.txt", "echo ok", "true", "sizes src"]
WRITES = [
    "orchard add x",
    "orchard row --fell x",
    "peek --output=b a.txt",
    "echo x > b",
    "stranger",
]
# `@` is where the call goes, and `%` is some call that reads.
CONSTRUCTS = [
    *("% | @", "@ | %", "% |& @", "% && @", "@ || %", "%; @", "@ & %", "%\n@", "% # c\n@", "! @"),
    *("( @ )", "{ @; }", "( @ ) 2>/dev/null", "{ %; } < <(@)", "% &&\n@", "% | \\\n @"),
    *(
        "echo $( @ )",
        'echo "a $( @ ) b"',
        "echo `@`",
        'echo "`@`"',
        "echo a$( @ )b",
        "echo ${x:-$( @ )}",
    ),
    *(
        "echo $(( $( @ ) ))",
        "peek <(@)",
        "peek a.txt < <(@)",
        "echo > >(@)",
        "% 2>$( @ )",
        "$( @ ) x",
    ),
    *("peek a.txt <<< $( @ )", "peek a.txt <<E\n$( @ )\nE\n:", "peek a.txt <<E\n`@`\nE\n:"),
    *(
        "peek a.txt <<'E' | @\nx\nE\n:",
        "peek a.txt <<'E' && @\nx\nE\n:",
        "peek a.txt <<'E'\nx\nE\n@",
    ),
    *("x=$( @ )", "LC_ALL=$( @ ) %", "x=1 y=$( @ )", "x=( $( @ ) )", "cd $( @ )", "cd src && @"),
    *(
        "if @; then %; fi",
        "if %; then @; fi",
        "if %; then %; elif @; then %; fi",
        "if %; then %; else @; fi",
    ),
    *(
        "while @; do %; done",
        "until %; do @; done",
        "for i in 1 2; do @; done",
        "for i in $( @ ); do %; done",
    ),
    *(
        "for ((;;)); do @; done",
        "case a in a) @;; esac",
        "case $( @ ) in *) %;; esac",
        "f() { @; }; f",
    ),
    *('[ -n "$( @ )" ]', "[[ -n $( @ ) ]]", 'test -n "$( @ )"', 'printf x "$( @ )"', "coproc @"),
    *(
        "time @",
        "env @",
        "env LC_ALL=C @",
        "command @",
        "timeout 5 @",
        "nice -n 1 @",
        "% | xargs @",
    ),
]


def built(chance, call):
    """The same line twice: around the call, and around one that reads."""
    line = "@"
    for construct in chance.choices(CONSTRUCTS, k=chance.randint(1, 4)):
        # A new line there would begin the here-document, and put the call in its text.
        if "\n" in construct and re.search("<<'E' [|&].*@", line):
            continue
        line = line.replace("@", construct.replace("%", chance.choice(READS)))
    return line.replace("@", call), line.replace("@", "orchard list")


def test_each_construct_alone(vet):
    for construct in CONSTRUCTS:
        for call in WRITES:
            line = construct.replace("%", "true").replace("@", call)
            assert vet(line).decision != "allow", line


def test_constructs_within_one_another(vet):
    chance, understood = random.Random(17), 0
    for _ in range(1500):
        writing, reading = built(chance, chance.choice(WRITES))
        assert vet(writing).decision != "allow", writing
        understood += vet(reading).decision == "allow"
    assert understood > 300  # or asking about everything would pass
