"""Advice on estimates, statistics, settings and the run."""

from dataclasses import replace

import pytest

import explainer
from explainer.ir import Figure, ForcedBy, RowsRead
from tests.support import db2, neoview
from tests.support.db2 import Object, Op
from tests.support.helpers import plan_of, sample
from tests.support.reports import MASKINGS, differences, findings

STATS = "RUNSTATS ON TABLE {} WITH DISTRIBUTION AND SAMPLED DETAILED INDEXES ALL".format
GROUP = (
    "RUNSTATS ON TABLE {} ON ALL COLUMNS AND COLUMNS (({})) WITH DISTRIBUTION AND SAMPLED DETAILED INDEXES ALL".format
)
GUIDED = "SELECT K FROM APP.ORDERS /* <OPTGUIDELINES><TBSCAN TABID='Q1'/></OPTGUIDELINES> */"


def notes(rule, plan):
    return [item for item in explainer.check(plan_of(plan) if isinstance(plan, str) else plan) if item.rule == rule]


def example(name, old="", new=""):
    text = sample(f"advice/{name}.exfmt")
    assert old in text
    return text.replace(old, new)


def scan(table="APP.ORDERS", alias="Q1", size=4e6, **more):
    return Op("TBSCAN", Object(table, "TABLE", alias, size), **{"cost": size / 50, **more})


def customers(**more):
    return scan("APP.CUSTOMERS", "Q2", **more)


def with_return(text=None, **arguments):
    lines = "".join(f"\t\t{name:<8}: (Argument)\n\t\t\t{value}\n" for name, value in arguments.items())
    head, title, rest = (text or db2.report(scan())).partition("\t\tInput Streams:")
    return f"{head}\t\tArguments:\n\t\t---------\n{lines}\n{title}{rest}"


def changed(plan, id, **facts):
    return replace(plan, operators={**plan.operators, id: replace(plan.operators[id], **facts)})


@pytest.mark.parametrize("predicates", [["(Q1.B = 1)", '(Q1."a;" = 2)'], ['(2 = Q1."a;")', "(Q1.B = 1)"]])
def test_two_rules_spell_a_group_alike(predicates):
    collapsed = db2.report(db2.join(scan(rows=0.001, predicates=predicates), customers(rows=1), "NLJOIN"))
    off = db2.report(scan(rows=5, actual=50_000, predicates=predicates))
    found = notes("collapsed-estimate", collapsed) + notes("estimate-off", off)
    assert [note.commands for note in found] == [(GROUP("APP.ORDERS", 'B, "a;"'),)] * 2


@pytest.mark.parametrize(
    ("outer", "inner", "name", "count"),
    [
        ({"rows": 0.001}, {"rows": 1}, "NLJOIN", 1),
        ({"rows": 0.001}, {"rows": 1}, "HSJOIN", 0),
        ({"rows": 0.001, "MAX_CARD": 1}, {"rows": 1}, "NLJOIN", 0),
        ({"rows": 0.001, "actual": 0}, {"rows": 1}, "NLJOIN", 0),
        ({"rows": 0.001, "size": 500}, {"rows": 1, "size": 500}, "NLJOIN", 0),
        ({"rows": 50_000}, {"rows": 0.001}, "NLJOIN", 0),
        ({"rows": 50}, {"rows": 1e-9}, "NLJOIN", 1),
    ],
)
def test_collapsed_estimate(outer, inner, name, count):
    assert len(notes("collapsed-estimate", db2.report(db2.join(scan(**outer), customers(**inner), name)))) == count


def test_an_estimate_is_traced_to_the_join_that_has_no_actual_rows():
    join = Op("HSJOIN", scan(), customers(size=1e5), rows=5, predicates=["(Q1.A = Q2.C)", "(Q2.D = Q1.B)"])
    (note,) = notes("estimate-off", db2.report(Op("TQ", join, actual=90_000, TQORIGIN="COLUMN-ORGANIZED DATA")))
    assert "filter factors of HSJOIN 3" in note.message
    assert note.commands == (GROUP("APP.ORDERS", "A, B"), GROUP("APP.CUSTOMERS", "C, D"))


def test_a_side_that_never_ran_proves_nothing():
    join = db2.join(scan(actual=0), customers(size=50, actual=0), rows=5, actual=0)
    assert notes("estimate-off", db2.report(join)) == []


def test_an_unfinished_run_proves_an_estimate_only_too_low():
    plan = plan_of(example("unfinished-run"))
    assert [item.rule for item in explainer.check(plan)] == ["unfinished-run"]
    assert [note.operator for note in notes("estimate-off", changed(plan, 4, rows=Figure(9, "9")))] == [4]
    assert notes("unfinished-run", example("unfinished-run", "rows_reads:30000", "rows_reads:90000")) == []


def test_neoviews_run():
    plan = plan_of(neoview.listing(neoview.root(neoview.sort(neoview.scan()))))
    plan = replace(plan, shows=plan.shows | plan.shows.ACTUAL_ROWS)
    (note,) = notes("estimate-off", changed(plan, 1, actual_rows=Figure(5e7, "5e7")))
    assert note.commands[0].startswith("UPDATE STATISTICS FOR TABLE")
    assert [len(notes("spill", changed(plan, 2, spilled=fact))) for fact in (True, False, None)] == [1, 0, 0]


def test_a_run_without_a_spill_overrules_the_estimate():
    assert notes("spill", changed(plan_of(example("spill")), 3, spilled=False)) == []


@pytest.mark.parametrize(
    ("rows", "count"),
    [
        ((9e5, 1e5, 1e5), 1),
        ((2e5, 1e5, 1e5), 1),
        ((1.5e5, *[1e5] * 15), 1),
        ((1.3e5, *[1e5] * 15), 0),
        ((1.5e5, 1e5), 0),
        ((0, 0, 0, 2e5, 2e5), 0),
        ((900, 1, 1), 0),
        ((9e5,), 0),
    ],
)
def test_skewed_actual_rows(rows, count):
    counters = tuple(RowsRead(*pair) for pair in enumerate(rows))
    plan = changed(plan_of(db2.report(db2.tq(db2.scan(on="MULT")))), 3, actual_rows_by_partition=counters)
    assert len(notes("skewed-partitions", plan)) == count


@pytest.mark.parametrize(
    ("rule", "old", "new"),
    [
        ("skewed-partitions", "rows_reads:900000", "rows_reads:130000"),
        ("serial-column-engine", "None", "Intra-Partition Parallelism"),
        ("stale-statistics", "2022-05-20", "2026-01-20"),
        ("needs-reorg", "1500000", "150000"),
        ("optimizer-cut-short", "token '1'", "token '6'"),
    ],
)
def test_sound_twins(rule, old, new):
    assert [len(notes(rule, text)) for text in (example(rule), example(rule, old, new))] == [1, 0]


@pytest.mark.parametrize(("rows", "more", "count"), [(1e5, {}, 1), (1e6, {}, 0), (1e5, {"OUTERJN": "LEFT"}, 0)])
def test_hash_sides(rows, more, count):
    assert len(notes("hash-sides-swapped", db2.report(db2.join(customers(size=rows), scan(), **more)))) == count


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("(Q1.A < ?)", 1),
        ("(:? <= Q1.A)", 1),
        ("(Q1.A LIKE :HV00001 :HI00001)", 1),
        ("(Q1.A = ?)", 0),
        ("(Q1.A < 5)", 0),
        ("(Q1.A < '10:30?')", 0),
    ],
)
@pytest.mark.parametrize("masking", MASKINGS)
def test_guessed_selectivity(text, count, masking):
    report = db2.report(scan(rows=1e6, predicates=[text]))
    plan = MASKINGS[masking](plan_of(report))
    assert len(notes("guessed-selectivity", plan)) == count
    assert differences([plan]) == []
    assert notes("guessed-selectivity", with_return(report, REOPT="ONCE")) == []


@pytest.mark.parametrize(("level", "joins", "count"), [(2, 6, 1), (2, 5, 0), (3, 6, 0)])
def test_a_low_level(level, joins, count):
    top = scan()
    for number in range(2, joins + 2):
        top = db2.join(top, scan(f"APP.T{number}", f"Q{number}", 10))
    assert len(notes("optimizer-cut-short", db2.report(top).replace("Level: 5", f"Level: {level}"))) == count


@pytest.mark.parametrize(
    ("text", "forced", "refused"),
    [
        (db2.report(scan(), GUIDED), True, 0),
        (f"{GUIDED};\n{db2.graph(scan())}", True, 0),
        (db2.report(scan(), "SELECT '/* <OPTGUIDELINES> */' FROM APP.ORDERS"), False, 0),
        (db2.report(scan(), GUIDED, ["EXP0035W  Not followed."]), False, 1),
        (with_return(OPT_PROF="APP.P1", STMTPROF="orders"), True, 0),
        (with_return(OPT_PROF="APP.P1"), False, 1),
        (with_return(STMTPROF="orders", OPROFERR="TRUE"), False, 1),
        (with_return(SQLCA="SQLCODE 437; Function SQLNO26D; Message token '13'; Warning 'None'"), False, 1),
    ],
    ids=range(8),
)
def test_guidelines(text, forced, refused):
    plan = plan_of(text)
    assert plan.forced_by is (ForcedBy.GUIDELINE if forced else None)
    assert (len(notes("guideline-refused", plan)), notes("database-warning", plan)) == (refused, [])
    for mask in MASKINGS.values():
        assert differences([mask(plan), plan_of(db2.report(scan())), mask(plan)]) == []
        assert findings(mask(plan)) == findings(plan)


def test_another_warning_is_told_beside_a_refusal():
    (note,) = notes("database-warning", db2.report(scan(), GUIDED, ["EXP0035W  No.", "EXP0060W  Other."]))
    assert note.message == "EXP0060W Other."


@pytest.mark.parametrize("write", [neoview.table, neoview.listing])
def test_a_shape_holds_until_it_is_cut(write):
    text = write(neoview.root(neoview.scan()))
    text = f">>prepare s1 from select * from t;\n\n--- SQL command prepared.\n{text}"
    plans = explainer.parse(f">>control query shape scan;\n{text}\n>>control query shape cut;\n{text}")
    assert [plan.forced_by for plan in plans] == [ForcedBy.SHAPE, None]
    assert differences(plans) == []


def test_missing_statistics_keeps_every_object():
    warnings = [f'EXP0020W  Table has no statistics. The table "APP  "."t{n}" has not had runstats.' for n in range(6)]
    warnings.append('EXP0021W  Table column has no statistics. The column "V" of table "APP  "."ORDERS" has none.')
    (note,) = notes("missing-statistics", db2.report(scan(), diagnostics=warnings))
    assert note.commands == (*(STATS(f'APP."t{n}"') for n in range(6)), STATS("APP.ORDERS"))
    assert "APP.t5 and APP.ORDERS (V)" in note.message


@pytest.mark.parametrize("named", ["C.S.T.A", "(A) from table C.S.T"])
def test_neoviews_two_wordings(named):
    warning = f"*** WARNING[6008] Statistics for column {named} were not available."
    (note,) = notes("missing-statistics", neoview.table(neoview.root(neoview.scan()), warning=warning))
    assert note.commands == ("UPDATE STATISTICS FOR TABLE C.S.T ON (A) SAMPLE",)
