"""--anonymize lets no text of the settings out."""

import json
import re
from pathlib import Path

import pytest

from explainer import output
from tests.support.helpers import sample

ORDERS = "plans/orders.exfmt"
SETTINGS = """
[[require]]
name = "acme-payroll"
parallel = true
why = "acme pays on Fridays"

[[require]]
name = "acme-keys"
index = "acme_*"
level = "note"

[[require]]
name = "acme-unused"
files = ["acme/*"]
no = "sort"
"""
COMMANDS = [
    *(["show", "--format", format, "plans"] for format in ("tree", "json", "html")),
    ["show", "--list", "plans"],
    *(["check", "--against", "HEAD", "--format", format, "plans"] for format in output.FINDING_FORMATS),
    *(["diff", "--format", format, "old.exfmt", ORDERS] for format in ("text", "json", "html")),
]
OTHERS = [
    *(["show", "--format", format, "plans"] for format in output.ALL_FORMATS),
    *(["tune", "--format", format, "plans"] for format in ("text", "sql", "json")),
]


@pytest.fixture(autouse=True)
def project(repository):
    Path(ORDERS).rename("old.exfmt")
    Path(ORDERS).write_text(sample("db2-serial-fetch.exfmt"))
    Path("explainer.toml").write_text(SETTINGS)


@pytest.mark.parametrize("command", COMMANDS + OTHERS, ids=" ".join)
def test_a_house_rule_goes_by_its_number(cli, command):
    plain, masked = cli(*command), cli(*command, "--anonymize")
    assert (masked.status, re.findall("(?i)acme|payroll|friday", masked.out + masked.err)) == (plain.status, [])
    assert ("house-rule-1" in masked.out) == ("acme-payroll" in plain.out)
    assert command not in COMMANDS or "house-rule-1" in masked.out


def test_a_rule_that_checked_nothing(cli):
    assert "house rule house-rule-3 checked nothing" in cli("check", "--anonymize", "plans").err


def test_rules_are_still_chosen_by_their_own_names(cli):
    def rules(*options):
        findings = json.loads(cli("check", "--anonymize", "--format=json", *options, "plans").out)["findings"]
        return {finding["rule"] for finding in findings if finding["rule"].startswith("house")}

    assert rules() == {"house-rule-1", "house-rule-2"}
    assert rules("--select=acme-keys") == rules("--ignore=acme-payroll") == {"house-rule-2"}
    Path("explainer.toml").write_text(SETTINGS + '[[overrides]]\npath = "plans"\nignore = ["acme-keys"]')
    assert rules() == {"house-rule-1"}


@pytest.mark.parametrize(
    ("settings", "options"),
    [
        ('include = ["acme/*", "acme-*.txt"]', []),
        ('ignore = ["acme"]', []),
        ("acme = 1", []),
        ("[acme]\n[acme]", []),
        (SETTINGS + SETTINGS, []),
        (SETTINGS + "max-cost = -1", []),
        (SETTINGS, ["--select=acme-key"]),
        (SETTINGS, ["--ignore=zzz"]),
        ("", ["--config=acme.toml"]),
    ],
    ids=range(9),
)
def test_a_mistake_is_told_without_the_text(cli, settings, options):
    Path("explainer.toml").write_text(settings)
    plain, masked = (cli("check", *options, *more, "plans") for more in ([], ["--anonymize"]))
    assert (plain.status, "acme" in plain.err) == (2, True)
    assert (masked.status, bool(masked.err), "acme" in masked.out + masked.err) == (2, True, False)
