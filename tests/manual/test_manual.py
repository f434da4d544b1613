"""The rules' pages, and the commands in the docs."""

import json
import re
import shlex

import pytest

from explainer import __version__
from explainer.rules import RULES, SUBJECTS, Subject
from tests.support.helpers import ROOT

PLAN_RULES = [rule for rule in RULES.values() if rule.check]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# A console block holds a command after each $, then its whole output, or its start and "...".
SHOWN = [
    (page.name, *example)
    for page in PAGES
    for block in re.findall(r"```console\n(.*?)```", page.read_text(), re.S)
    for example in re.findall(r"^\$ (explainer.*)\n((?:(?!\$ ).*\n)*)", block, re.M)
]
TYPED = [
    (page.name, command)
    for page in PAGES
    for block in re.findall(r"```(?:sh|yaml)\n(.*?)```", page.read_text(), re.S)
    for command in re.findall(r"(?:^|\| |run: )(explainer(?: [^#>\n]*)?)", block, re.M)
]


def example(rule):
    return re.search(r"^Example: (.*)", rule.manual, re.M)[1].split()


@pytest.mark.parametrize("rule", PLAN_RULES, ids=lambda rule: rule.name)
def test_a_rules_example_draws_it(cli, rule, snapshot):
    result = cli("check", "--format", "json", *example(rule))
    assert [finding["rule"] for finding in json.loads(result.out)["findings"]] == [rule.name]
    assert result.status == rule.can_fail
    assert cli("check", *example(rule)).out == snapshot


@pytest.mark.parametrize(
    "rule",
    [rule for rule in PLAN_RULES if rule.floor and rule.name != "missing-statistics"],
    ids=lambda rule: rule.name,
)
def test_advice_is_quiet_under_its_floor(cli, rule, tmp_path):
    (tmp_path / "high.toml").write_text(f"[floors]\n{rule.name} = 1e12\n")
    result = cli("check", "--format", "concise", "--config", tmp_path / "high.toml", *example(rule))
    assert result.status == 0
    assert f"[{rule.name}]" not in result.out


def test_the_rules_page_is_current(cli):
    assert cli("rules", "--all").out == (ROOT / "docs/rules.md").read_text(), "run make docs"


def test_rules_lists_every_rule_and_prints_a_page(cli):
    assert all(name in cli("rules").out for name in RULES)
    assert RULES["spill"].summary in cli("rules", "spill").out
    assert "did you mean 'spill'" in cli("rules", "spil").err


@pytest.mark.parametrize(("page", "command", "output"), SHOWN, ids=[f"{page}: {command}" for page, command, _ in SHOWN])
def test_output_shown_in_the_docs_is_real(cli, page, command, output):
    result = cli(*shlex.split(command)[1:])
    assert result.status != 2
    # A line of three dots stands for any lines.
    assert re.fullmatch(r"(?:.*\n)*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", output))), result.out)


def test_make_demo_shows_the_readmes_first_plan_with_one_cause_and_every_check_made(cli):
    _, command, _ = SHOWN[0]
    assert f"$(BIN)/{command}\n" in (ROOT / "Makefile").read_text()
    result = json.loads(cli("check", "--unverified", "--format", "json", command.split()[-1]).out)
    assert [(item["rule"], len(item["commands"])) for item in result["findings"]] == [("selective-table-scan", 1)]


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\(([\w./]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                anchors = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
                assert anchor in anchors, (page.name, file, anchor)


def test_the_changelog_starts_with_this_version():
    assert re.search(r"^## (.*)", (ROOT / "CHANGELOG.md").read_text(), re.M)[1] == __version__


@pytest.mark.parametrize(("page", "command"), TYPED)
def test_commands_in_the_docs_run(cli, repository, page, command):
    plan = (ROOT / "samples/db2-parallel-fetch.exfmt").read_text()
    for name, folder in (("samples", ""), ("before", "workload"), ("after", "workload-after")):
        (repository / name).symlink_to(ROOT / "samples" / folder)
    arguments = shlex.split(re.sub(r"\$\(git merge-base .*?\)", "HEAD", command))[1:]
    assert cli(*arguments, stdin=plan).status in (0, 1)


def test_no_rules_name_runs_into_its_summary(cli):
    assert all(f"  {name}  " in cli("rules").out for name in RULES)


def listed_rules(cli):
    """Each row of `explainer rules`: the rule's name, its heading and its databases."""
    return [
        (name, heading, databases)
        for heading, rows in re.findall(r"^(\S.*):\n((?:  .*\n)+)", cli("rules").out, re.M)
        for name, databases in re.findall(r"^  (\S+) +(\S+)", rows, re.M)
    ]


@pytest.mark.parametrize(
    "row",
    [
        ("ship-without-tq", "Correctness of a parallel plan (can fail a check)", "Db2"),
        ("plan-regression", "Changes between plans (can fail a check)", "all"),
        ("unindexed-join", "Indexes and table access (notes)", "Db2"),
        ("serial-source", "Distribution and parallelism (notes)", "Neoview"),
        ("spill", "Memory, locks and waits (notes)", "all"),
    ],
    ids=lambda row: row[0],
)
def test_rules_gives_a_rules_subject_and_database(cli, row):
    assert row in listed_rules(cli)


def test_rules_lists_each_rule_once_and_says_which_can_fail(cli):
    rows = listed_rules(cli)
    assert sorted(name for name, _, _ in rows) == sorted(RULES) == sorted(SUBJECTS)
    assert all(("can fail a check" in heading) == RULES[name].can_fail for name, heading, _ in rows)
    assert list(dict.fromkeys(heading.partition(" (")[0] for _, heading, _ in rows)) == list(Subject)


def test_the_rules_page_is_grouped_like_the_list(cli):
    manual, rows = cli("rules", "--all").out, listed_rules(cli)
    contents = re.findall(r"^- (.*?):((?:.*\n)(?:  .*\n)*)", manual.partition("\n## ")[0], re.M)
    linked = [(name, heading) for heading, links in contents for name in re.findall(r"\(#(.*?)\)", links)]
    assert linked == [(name, heading) for name, heading, _ in rows]
    assert re.findall(r"^## (.*)", manual, re.M) == [name for name, _, _ in rows]
