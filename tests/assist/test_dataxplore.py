import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from cliare.assist import State, UnavailableError
from cliare.assist.skills.dataxplore import Dataxplore, plot, skill
from cliare.assist.skills.dataxplore.child import run
from cliare.assist.skills.dataxplore.job import Job, job_in
from cliare.model.folders import cache_folder

CLEAN = (Path(__file__).parents[2] / "fixtures/assist/parcels.csv").read_text("utf-8")
SUMMARY = """\
t.csv: 5 rows, 5 columns

number   count  empty      mean      std       min  median      max
parcels      5      0       720  882.796         7     340     2038
weight       5      0      2766  5466.73      0.75   88.25  12500.5
balance      4      1  -292.125  818.431  -1500.75  10.875    310.5

date  count  empty  distinct  first       last
day       5      0         5  2024-03-04  2024-04-01

text   count  empty  distinct  most common
depot      5      0         3  Zürich (3)"""
GERMAN = """\
day;depot;parcels;weight;balance
04.03.2024;Zürich;1.200;1.234,5;-20,25 €
11.03.2024;Nice, port;15;0,75;310,5 €
18.03.2024;Zürich;340;88,25;n/a
25.03.2024;Malmö;7;12.500,5;42 €
01.04.2024;Zürich;2.038;6;−1.500,75 €
"""
ENGLISH = CLEAN.replace("1200,1234.5", '"1,200","1,234.5"').replace("-20.25", "(20.25)")
TABS = CLEAN.replace(",", "\t").replace("\t port", ", port")


@pytest.fixture
def table(tmp_path):
    def table(content, rest="", verb="summarize", decimal=None):
        path = tmp_path / "t.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return run(Job(verb, "t.csv", str(path), rest, decimal))

    return table


def row(reply, name):
    return next(line.split() for line in reply.lines if line.startswith(f"{name} "))


def sensed(text, cwd, event="question", **more):
    return Dataxplore().sense(State(event, text, cwd=str(cwd), **more))


@pytest.mark.slow
def test_summarize_and_plot_through_ask(ask, tmp_path, monkeypatch):
    files = {"t.csv": CLEAN, "polars.py": "raise SystemExit(9)", "matplotlibrc": "backend: none"}
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
    monkeypatch.setenv("PYTHONPATH", ".", prepend=os.pathsep)
    best = ask("summarize t.csv")[0]
    assert (best["skill"], best["command"], best["description"]) == ("dataxplore", None, SUMMARY)
    image = Path(ask("plot t.csv")[0]["description"].splitlines()[1])
    assert image.parent == cache_folder() / "plots"
    assert image.read_bytes().startswith(b"\x89PNG")
    assert {path.name: path.read_text("utf-8") for path in tmp_path.iterdir()} == files


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (CLEAN, None),
        (TABS, None),
        (TABS.replace("\n", "\r\n").encode("utf-16"), None),
        (CLEAN.replace("\n", "\r").encode("utf-8-sig"), None),
        ("\n" + CLEAN.replace("\n", "\n\n,,,,\n"), None),
        (CLEAN.replace("\n", ",\n"), None),
        (CLEAN.encode("latin-1"), "Latin-1"),
        (GERMAN, '"1.200" on line 2 is read by the decimal comma'),
        ("sep=;\n" + GERMAN, '"1.200" on line 3'),
        (GERMAN.replace("1.2", "1\u202f2").replace("2.038", "2 038"), None),
        ("Parcels, by week;;;;\n;;;;\n" + GERMAN, 'above line 3, starting with "Parcels, by week"'),
        (ENGLISH, '"1,200" on line 2 is read by the decimal point'),
        ("Parcels; 2024\nMade:,2024-05-01\n" + CLEAN, "Left out 2 rows above line 3"),
        (CLEAN + "Total,,3600,13830,-1168.5\n\nFrom the ledger\n", 'line 7, "Total"'),
        (CLEAN + CLEAN.splitlines()[0], "repeats the header"),
        (CLEAN.replace("\n", "\n,,-,[kg],(EUR)\n", 1), "row of units"),
        (CLEAN.replace("88.25,", "88.25"), "Too few cells in 1 row, first on line 4"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_an_untidy_file_gives_the_clean_summary(table, content, note):
    reply = table(content)
    assert "\n".join(reply.lines) == SUMMARY
    assert note in "\n".join(reply.notes) if note else not reply.notes


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        ("1\n" * 500_001, "limit of 500,000 lines"),
        (b"PK\3\4\0\0", "not text"),
        (CLEAN.encode("utf-16")[:-1], "damaged UTF-16"),
        ('a,b\n1,2\n3,"x\n4,5\n', "line 3: a quote"),
        ("a,b\n1,2\n3,4\n5,6,7\n8,9\n", "line 4: 3 cells under a header of 2"),
        ("a,b\nx,1,5\ny,2,5\n", "line 2: 3 cells under a header of 2"),
        ("a;b\nx;7\ny;1.234\n", '"1.234" on line 3 may have a decimal mark or a thousands mark'),
        ('a,b\nx,"1,234"\n', "may have a decimal mark"),
        ('a,b\n"1,2",1.234\n', "may have a decimal mark"),
        ("a;b;c\n1,5;2.5;1,234\n", "may have a decimal mark"),
        (",".join(["a"] * 201) + "\n" + ",".join(["1"] * 201), "limit of 200 columns"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_or_ambiguous_file_gets_one_line(table, content, says):
    (line,) = table(content).lines
    assert says in line


@pytest.mark.parametrize(
    ("content", "decimal", "largest"),
    [
        ("a;b\nx;1.234\n", ",", "1234"),
        ("a;b\nx;1.234\n", ".", "1.234"),
        ("a,b\nx,1.234\n", None, "1.234"),
        ("b\n1,5\n2,25\n", None, "2.25"),
        ("Prices\nb\n1,5\n2,25\n", None, "2.25"),
        ("Sales, 2024\n\na,b\nx,1\ny,2\n", None, "2"),
        ("Sales,\na,b\nx,\ny,\nz,\nw,4\n", None, "4"),
        (",b\n0,3\n1,4\n", None, "4"),
        ('a,b\nx,"12,34,567.5"\n', None, "1234567.5"),
        ("*,^a$,b\n1,x,2e3\n", None, "2000"),
    ],
)
def test_numbers_have_their_right_value(table, content, decimal, largest):
    assert row(table(content, decimal=decimal), "b")[-1] == largest


@pytest.mark.parametrize(
    ("cells", "note"),
    [
        ("1.5 2,5", 'mixes "1.5" on line 2 with "2,5" on line 3'),
        ("1 2 about3", '"about3" on line 4 is not a number'),
        ("$1 €2", "mixes units"),
        ("1 1e999", "too large"),
        ("01/02/2024 03/04/2024", "may start with the day or the month"),
        ("2024-01-01 2024-01-02 2024-02-30", "on line 4 is not a date"),
        ("007 010", None),
        ("192.168.100.200 10.100.100.100", None),
        ("NA NO", None),
    ],
)
def test_what_is_not_plainly_a_number_or_a_date_stays_text(table, cells, note):
    reply = table("a;b\n" + "".join(f"x;{cell}\n" for cell in cells.split()))
    assert reply.lines[2].startswith("text")
    assert row(reply, "b")[1:3] == [str(len(cells.split())), "0"]
    assert note in reply.notes[0] if note else not reply.notes


def test_a_missing_header_is_told_from_one_of_years(table):
    reply = table("x,1,2\ny,3,4\n")
    assert (reply.lines[0], len(reply.notes)) == ("t.csv: 2 rows, 3 columns", 1)
    assert row(table("land,2023,2024\ny,3,4\n"), "2024")[-1] == "4"


def test_cell_text_stays_text(table, monkeypatch):
    content = 'a $\\nope$,b\n"\x1b[2J[red]$\\frac$\n日本",1\n'
    assert table(content).lines[-1].endswith(r"\x1b[2J[red]$\frac$ 日本 (1)")
    figures, figure = [], plot.Figure
    monkeypatch.setattr(plot, "Figure", lambda **k: figures.append(figure(**k)) or figures[-1])
    reply = table(content, verb="plot")
    (tick,) = figures[0].axes[0].get_yticklabels()
    assert tick.get_text().startswith(r"\x1b[2J[red]$\frac$")
    assert reply.lines[0] == "Plotted 2 columns of t.csv:"


def test_named_columns_are_drawn_against_each_other(table, monkeypatch):
    figures, figure = [], plot.Figure
    monkeypatch.setattr(plot, "Figure", lambda **k: figures.append(figure(**k)) or figures[-1])
    monkeypatch.setattr(plot, "MOST_KEPT", 1)
    table(CLEAN, "Weight against parcels from", "plot")
    last = table(CLEAN, "parcels by depot", "plot").lines[1]
    (points,), (bars,) = (each.axes for each in figures)
    assert points.lines[0].get_xydata()[:2].tolist() == [[7, 12500.5], [15, 0.75]]
    assert [round(bar.get_width()) for bar in bars.patches] == [1193, 15, 7]
    assert list((cache_folder() / "plots").iterdir()) == [Path(last)]
    table("n\n1\n2\n2\n4\n", verb="plot")
    assert [bar.get_height() for bar in figures[-1].axes[0].patches] == [1, 2, 0, 1]
    assert "does not hold numbers" in table(CLEAN, "depot by day", "plot").lines[0]
    assert not table(CLEAN, "weight without outliers").understood


@pytest.mark.parametrize(
    ("text", "verb", "name"),
    [
        ("summarise t.csv", "summarize", "t.csv"),
        ("What's in t.csv?", "summarize", "t.csv"),
        ("can you give me a summary of my t.csv", "summarize", "my t.csv"),
        ('please make a chart of "my t.csv".', "plot", "my t.csv"),
        (r"plot my\ t.csv", "plot", "my t.csv"),
        ("plot it's -a.CSV", "plot", "it's -a.CSV"),
    ],
)
def test_a_request_names_its_file(tmp_path, text, verb, name):
    for file in ("t.csv", name):
        (tmp_path / file).touch()
    job = job_in(text, str(tmp_path), addressed=False)
    assert (job.verb, job.path) == (verb, str(tmp_path / name))


def test_a_request_may_give_the_decimal_mark():
    job = job_in("plot a/t.csv with decimal commas", "/x", addressed=False)
    assert job == Job("plot", "a/t.csv", "/x/a/t.csv", "with", ",")


@pytest.mark.parametrize("text", ["delete t.csv", "describe pods", "summarize notes.txt", "plot"])
def test_another_request_gets_nothing(tmp_path, text):
    (tmp_path / "t.csv").touch()
    (tmp_path / "notes.txt").touch()
    assert sensed(text, tmp_path) == []


def test_refusals_and_offers_start_no_child(tmp_path, monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", None)
    os.mkfifo(tmp_path / "pipe.csv")
    with (tmp_path / "it's big.csv").open("wb") as file:
        file.truncate(skill.LARGEST_FILE + 1)
    for name, says in [("it's big", "16 MiB"), ("pipe", "not a regular"), ("no", "No such file")]:
        assert says in sensed(f"plot {name}.csv", tmp_path)[0].description
    (offer,) = sensed("plot it's big.csv", tmp_path, "after", exit_status=127)
    assert shlex.split(offer.command)[2:] == ["ask", "--skill", "dataxplore", "plot it's big.csv"]
    assert sensed("plot no.csv", tmp_path, "after", exit_status=127) == []
    assert "summarize FILE" in sensed("hello", tmp_path, addressed=True)[0].description
    monkeypatch.setattr(skill, "find_spec", lambda name: None)
    with pytest.raises(UnavailableError, match=r"pip install .*\[data\]"):
        sensed("plot no.csv", tmp_path)


def test_a_slow_child_is_stopped(tmp_path, monkeypatch):
    (tmp_path / "t.csv").touch()
    monkeypatch.setattr(skill, "SECONDS", 0)
    assert "over the limit of 0 s" in sensed("plot t.csv", tmp_path)[0].description


@pytest.mark.slow
def test_the_daemon_keeps_one_child_and_replaces_one_that_left(tmp_path, monkeypatch):
    def rows(text):
        (tmp_path / "t.csv").write_text(text)
        (note,) = kept.sense(State("question", "summarize t.csv", cwd=str(tmp_path)))
        return note.description.splitlines()[0]

    kept = Dataxplore()
    kept.prepare()
    assert "2 rows" in rows("kg\n1\n2\n")
    first = kept._child
    assert "3 rows" in rows("kg\n1\n2\n3\n")
    assert kept._child is first
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), first._process.stdin.fileno())
    monkeypatch.setattr(skill, "SMALL_FILE", 0)
    assert "2 rows" in rows("kg\n4\n5\n")
    assert (first._process.returncode, kept._child) == (0, None)


def test_the_skill_itself_loads_no_data_library():
    code = "import sys, cliare.assist.skills.dataxplore; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"polars", "matplotlib", "numpy"}.intersection(loaded)
