"""Imports take most of the time of a check on one plan, so what a command does not need must stay unloaded."""

import subprocess
import sys

import pytest

from tests.support.helpers import ROOT

PROGRAM = """
import atexit, sys
from explainer.cli.main import main
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
sys.exit(main())
"""


def modules_loaded_by(folder, *arguments):
    command = [sys.executable, "-c", PROGRAM, *arguments]
    return set(subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stderr.split())


@pytest.mark.parametrize("argument", ["--version", "help"])
def test_the_version_and_the_help_load_no_rule_and_no_parser(tmp_path, argument):
    loaded = modules_loaded_by(tmp_path, argument)
    assert "explainer.cli.arguments" in loaded
    assert not loaded & {"explainer.rules", "lark"}


@pytest.mark.parametrize(("predicate", "needs_full_grammar"), [("(Q1.K = 7)", False), ("(Q1.K IN (7, 8))", True)])
def test_a_plain_comparison_does_not_load_the_full_grammar(tmp_path, monkeypatch, predicate, needs_full_grammar):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    program = f"from explainer.sql.parser import parse_expression; parse_expression({predicate!r})"
    subprocess.run([sys.executable, "-c", program], check=True)
    assert ("expression" in {cache.stem for cache in (tmp_path / "explainer").iterdir()}) == needs_full_grammar


@pytest.mark.parametrize(("encoding", "is_detected"), [("utf-8", False), ("utf-8-sig", False), ("utf-16", True)])
def test_a_db2_report_loads_only_its_own_reader(tmp_path, encoding, is_detected):
    (tmp_path / "plan.exfmt").write_text((ROOT / "samples/db2-join.exfmt").read_text(), encoding)
    loaded = modules_loaded_by(tmp_path, "check", "plan.exfmt")
    assert "explainer.read.db2.report" in loaded
    assert ("charset_normalizer" in loaded) == is_detected
    assert not loaded & {"explainer.read.neoview.plans", "explainer.read.db2expln.section", "tomllib", "jinja2"}
