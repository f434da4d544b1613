"""Nothing that looks like a plan is passed over in silence, and no plan's failure loses another."""

import quopri

import pytest

from explainer.read import limits, read
from tests.support import db2, neoview
from tests.support.helpers import FORMS, plan_of, sample, structure
from tests.support.mangle import HOSTILE, WITHOUT_COLUMNS

TABLE = sample("neoview-join.table.explain")
JOIN = sample("db2-join.exfmt")


@pytest.mark.parametrize("how", HOSTILE)
@pytest.mark.parametrize("name", FORMS)
def test_a_mangled_plan_beside_a_whole_one_is_read_or_refused(name, how):
    mangled = HOSTILE[how](sample(name))
    for other in FORMS:
        for text in (f"{sample(other)}\n{mangled}", f"{mangled}\n{sample(other)}"):
            plans, errors, _ = read(text)
            clean = [structure(plan_of(sample(one))) for one in (name, other)]
            assert all(structure(plan) in clean for plan in plans), other
            assert len(plans) == 2 or errors, other


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize(
    "encodings", [("utf-8", "utf-16"), ("utf-8", "utf-16-le"), ("utf-8", "utf-16-be"), ("utf-16", "utf-8")]
)
def test_a_change_of_encoding_is_refused_at_its_line(name, encodings):
    plans, errors, _ = read(TABLE.encode(encodings[0]) + sample(name).encode(encodings[1]))
    assert len(plans) == 1
    assert [(error.line, "mixed" in error.message) for error in errors] == [(TABLE.count("\n") + 1, True)]


@pytest.mark.parametrize("word", ["RETURN", "root", "esp_exchange", "SEQ_NO", "Cumulative", "Operator #"])
def test_what_a_grep_leaves_is_passed_over(word):
    found = [line for name in FORMS for line in sample(name).splitlines() if word in line]
    assert read(TABLE + "\n".join(found)).errors == []


@pytest.mark.parametrize("literal", ["'R&amp;D'", "'?a&copy=1'", "'&lt;b&gt;<br>'", "'a\n&amp; b&gt;'", "'─'"])
def test_markup_in_a_literal_of_a_clean_file_stays(literal):
    statement = f"SELECT K FROM T WHERE V = {literal}"
    assert plan_of(db2.report(db2.scan(), statement)).statement == statement


def test_an_encoding_is_obeyed_and_a_guess_is_told():
    data = db2.graph(db2.scan("APP.动物")).encode("gbk")
    plans, _, notices = read(data, "gbk")
    assert (plans[0].operators[2].objects[0].name, notices) == ("动物", [])
    assert ["--encoding" in notice.message for notice in read(data).notices] == [True]
    assert read(TABLE.encode() + b"Gr\xfc\xdfe\n").notices == []
    assert read(b"a\nb\n\xff", "utf-8").errors[0].line == 3


@pytest.mark.parametrize(
    ("session", "line"),
    [
        (">>explain s9;\n*** ERROR[4082] SECRET\n", 2),
        (">>prepare s9 from\n+>select 1;\n*** WARNING[1] w\n*** ERROR[4082] SECRET\n>>explain s9;\n", 4),
    ],
)
def test_a_failed_explain_is_told_without_its_text(session, line):
    plans, errors, (notice,) = read(session + TABLE)
    assert (len(plans), errors, notice.line, notice.failed_explain) == (1, [], line, True)
    assert "4082" in notice.message
    assert "SECRET" not in notice.message
    assert "no plan found" in read(session).errors[0].message


def test_another_commands_error_is_no_failed_explain():
    assert read(f">>drop table t;\n*** ERROR[1389] gone\n{TABLE}*** ERROR[1] later\n").notices == []


@pytest.mark.parametrize("target", ["db2.report.read_header", "neoview.plans.catalog", "neoview.table._records"])
def test_one_plans_failure_loses_no_other(monkeypatch, target):
    def fail(*_):
        raise RecursionError("SECRET")

    monkeypatch.setattr(f"explainer.read.{target}", fail)
    plans, (error,), _ = read(JOIN + TABLE)
    assert (len(plans), "SECRET" in error.message) == (1, False)


@pytest.mark.parametrize("ending", ["", " EXP0020W", "\nEXP0020W", "\nDiagnostic Details:"])
def test_an_empty_diagnostic(ending):
    text = f"{db2.graph(db2.scan())}\nExtended Diagnostic Information:\n---\nDiagnostic Details:{ending}"
    assert len(plan_of(text).operators) == 2


def test_a_line_over_the_limit_is_refused_alone():
    plans, (error,), _ = read(TABLE + "x" * (limits.MAX_LINE_LENGTH + 1))
    assert (len(plans), error.line) == (1, TABLE.count("\n") + 1)


@pytest.mark.parametrize("original", ["SELECT K FROM T", "SELECT 'cut", ""])
def test_access_rules_are_never_kept(original):
    text = db2.report(db2.scan(), f"{original}\nStatement With FGAC Applied:\n-----\nSELECT 'SECRET'", optimized="X")
    assert "SECRET" not in repr(plan_of(text))


@pytest.mark.parametrize(
    "prose", ["Estimated Cost = 1", "Optimizer Plan:", "Section Code Page = 1\nEstimated Cost = 1"]
)
def test_prose_like_db2explns_hides_no_plan(prose):
    assert [len(plan_of(f"{prose}\n{sample(name)}").operators) > 1 for name in FORMS] == [True] * len(FORMS)


def test_ids_settle_which_shared_operator_has_the_inputs():
    one, other = db2.Op("TEMP", db2.Op("FILTER", db2.scan())), db2.Op("TEMP", db2.scan("APP.B"))
    scans = [db2.Op("TBSCAN", temp) for temp in (one, other, other, one)]
    text = db2.graph(db2.join(db2.join(*scans[:2]), db2.join(*scans[2:])))
    assert structure(plan_of(WITHOUT_COLUMNS["collapsed"](text))) == structure(plan_of(text))


def test_a_graph_without_columns_that_two_trees_fit_is_refused():
    text = "RETURN\n( 1)\n|\nNLJOIN\n( 2)\n/-+-\\\nWARP WARP\n( 3) ( 4)\n|\nTABLE: A\nT\nQ1\n"
    assert "lost its columns" in read(text).errors[0].message


def test_a_footer_inside_a_table_is_passed_over():
    text = neoview.table(neoview.root(neoview.scan()))
    assert len(plan_of(text.replace("\n.    .", "\n(END)\n.    .")).operators) == 2


def test_a_div_for_each_line_gives_the_clean_result():
    clean = sample("db2-join.exfmt")
    (plan,) = read("".join(f"<div>{line or '<br>'}</div>" for line in clean.splitlines())).plans
    assert structure(plan) == structure(read(clean).plans[0])


def test_wide_rows_wrapped_by_mail_are_refused_beside_a_whole_plan():
    wrapped = quopri.encodestring(sample("neoview-join.rows.explain").encode()).decode()
    reading = read(sample("db2-recursive.graph.exfmt") + wrapped)
    assert (len(reading.plans), len(reading.errors)) == (1, 1)
