"""No ready command blocks, changes the whole database, or is one that Db2 refuses."""

import re
from dataclasses import replace

import pytest

import explainer
from explainer.read import read
from tests.support.helpers import ROOT, plan_of, sample
from tests.support.reports import MASKINGS, differences

SAFE = re.compile(
    r"CREATE INDEX .* COLLECT SAMPLED DETAILED STATISTICS|RUNSTATS .*|UPDATE STATISTICS .*|SELECT .*|SET CURRENT .*"
    r"|REORG TABLE \S+ INPLACE .*|REORG INDEXES .* ALLOW WRITE ACCESS CLEANUP ALL"
    r"|CALL SYSPROC\.(NNSTAT|ADMIN_SET_INTRA_PARALLEL)\(.*"
)
REMEDIES = ROOT / "tests/faults/remedies"


def note(rule, plan):
    (found,) = explainer.check(plan, select=[rule])
    return found


def test_every_ready_command_is_online_or_for_one_session():
    paths = [path for top in ("samples", "tests/faults") for path in (ROOT / top).rglob("*.ex[fp]*")]
    findings = [item for path in paths for plan in read(path.read_bytes()).plans for item in explainer.check(plan)]
    commands = {command for finding in findings for command in finding.commands}
    assert len(commands) > 30
    assert [command for command in commands if not SAFE.fullmatch(command)] == []


def test_a_command_stands_on_one_line_with_its_terminator(cli):
    (line,) = [line for line in cli("check", "samples/advice/needs-reorg.exfmt").out.splitlines() if "try:" in line]
    assert line == "   try: REORG TABLE SHOP.ORDERS INPLACE CLEANUP OVERFLOWS;"


@pytest.mark.parametrize("fact", [{"data_partitions": 12}, {"clustered_by_blocks": True}, {"appends": True}])
def test_where_db2_cannot_reorganize_in_place_the_help_says_what_it_costs(fact):
    plan = plan_of(sample("advice/needs-reorg.exfmt"))
    found = note("needs-reorg", replace(plan, catalog=tuple(entry._replace(**fact) for entry in plan.catalog)))
    assert (found.commands, "takes the table offline" in found.help) == ((), True)


@pytest.mark.parametrize(("reason", "is_advised"), [("1", True), ("2", False)])
def test_the_statement_heap_answers_only_one_reason(reason, is_advised):
    text = sample("advice/optimizer-cut-short.exfmt").replace("token '1'", f"token '{reason}'")
    assert ("STMTHEAP" in note("optimizer-cut-short", text).help) is is_advised


@pytest.mark.parametrize("masking", MASKINGS)
@pytest.mark.parametrize("name", ["index-exists-already", "runstats-drops-column-groups", "reorg-by-index-on-mdc"])
def test_extended_statistics_survive_masking_and_a_report(name, masking):
    plan = plan_of((REMEDIES / f"{name}.exfmt").read_text())
    masked = MASKINGS[masking](plan)
    assert differences([masked]) == []
    assert [len(item.commands) for item in explainer.check(masked)] == [len(i.commands) for i in explainer.check(plan)]


def test_no_data_value_of_extended_statistics_is_kept():
    values = "\nSecond highest data value: SECRET\nFrequency Statistics:\nValcount Value\n-----\n77 SECRET\n"
    text = (REMEDIES / "index-exists-already.exfmt").read_text().replace("\t140\n", f"\t140{values}", 1)
    plan = plan_of(text)
    assert "SECRET" not in repr(plan)
    assert [column.most_frequent_rows for entry in plan.catalog for column in entry.columns] == [None, 77, None]
