"""The page of checks, and the code that issues offer."""

import argparse
import json
import os
import signal
import sys

import click
import pytest

from cliare.checks.base import all_snippets
from cliare.checks.registry import all_checks
from cliare.score.manual import PAGE, page_text

PYTHON = [(c.id, f) for c in all_checks() for f in c.snippets if f in ("argparse", "click")]


def test_the_page_is_current():
    assert PAGE.read_text("utf-8") == page_text(), "Run: python -m cliare.score.manual"


def test_snippets_belong_to_checks_and_known_frameworks():
    assert set(all_snippets()) <= {check.id for check in all_checks()}
    frameworks = {name for snippets in all_snippets().values() for name in snippets}
    assert frameworks == {"argparse", "click", "cobra", "clap", "commander"}


@pytest.mark.parametrize(("check_id", "framework"), PYTHON)
def test_python_snippets_run(check_id, framework, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["tool"])
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    scope = {module.__name__: module for module in (click, json, os, signal, sys)}
    scope |= {
        "parser": argparse.ArgumentParser(),
        "cli": click.Group(),
        "rows": [1],
        "as_table": str,
    }
    code = all_snippets()[check_id][framework]
    if check_id == "recovery.error-exits-nonzero":
        with pytest.raises((SystemExit, click.ClickException), match="damaged"):
            exec(code, scope)
        return
    exec(code, scope)
    assert "--help" in scope["parser"].format_help()
    for name in scope["cli"].commands:
        options = ["--yes"] * (name == "purge")
        assert scope["cli"].main([name, *options], standalone_mode=False) is None
