import os
import subprocess
from pathlib import Path

import pytest

import explainer

ROOT = Path(__file__).resolve().parents[2]
FULL = bool(os.environ.get("EXPLAINER_FULL_TESTS"))
# One of each form, each with a fork where the form has room for one.
FORMS = [
    "db2-join.exfmt",
    "db2-recursive.graph.exfmt",
    "db2-parallel-fetch.details.exfmt",
    "neoview-join.table.explain",
    "neoview-join.listing.explain",
    "neoview-join.rows.explain",
]


def sample(name):
    return (ROOT / "samples" / name).read_text()


def plan_of(text):
    (plan,) = explainer.parse(text)
    return plan


def verdicts(text, expect=None):
    """Level, rule and operator name of every finding that is listed by default."""
    plan = plan_of(text)
    return [(str(f.level), f.rule, plan.operators[f.operator].name.lower()) for f in explainer.check(plan, expect)]


def failures(text, expect=None):
    return [verdict for verdict in verdicts(text, expect) if verdict[0] != "note"]


def structure(plan):
    return {
        op.id: (op.name, op.input_ids, [str(item) for item in op.objects], op.rows.value)
        for op in plan.operators.values()
    }


def require(found, name):
    if not found:
        (pytest.fail if FULL else pytest.skip)(f"{name} is not installed; .ci/run installs it")
    return found


def node_file(pattern, name):
    return require(next((ROOT / "tests/node/node_modules").glob(pattern), None), f"{name} (npm)")


def git(folder, *arguments, check=True):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *identity, *arguments], cwd=folder, check=check, capture_output=True, text=True)


def drift(text):
    """The same sample with other costs, rows, dates and literals, in the same columns."""
    for old, new in [
        ("1210", "1999"),
        ("1224", "2013"),
        ("50", "70"),
        ("2026-03-01", "2026-09-09"),
        ("RETAIL", "OUTLET"),
    ]:
        text = text.replace(old, new)
    return text


# Playwright can print, touch and change the colour scheme in no other browser that Debian has.
chromium_only = pytest.mark.parametrize("browser", ["chromium"], indirect=True)


NEED_LITERALS = ["date-range-scan", "deep-offset", "vector-limit-parameter"]  # These rules are quiet on a masked plan.
