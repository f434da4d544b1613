"""Real plans, read where they lie."""

import json
import re
import textwrap
from collections import Counter

import pytest

import explainer
from explainer.ir import Form
from explainer.properties import Analysis
from explainer.read import read
from tests.support.helpers import structure
from tests.support.mangle import HARMLESS, MOVING, WITHOUT_COLUMNS


@pytest.fixture(scope="module")
def files(corpus):
    """Each file's lines and reading, by its path in the corpus."""
    paths = sorted([*corpus.glob("db2/*"), *corpus.glob("neoview/*")])
    return {
        path.relative_to(corpus).as_posix(): (
            path.read_bytes().decode("utf-8", "replace").split("\n"),
            read(path.read_bytes()),
        )
        for path in paths
    }


def plans_in(files, *forms):
    return [(lines, plan) for lines, reading in files.values() for plan in reading.plans if plan.form in forms]


def test_every_plan_comes_out_as_listed(cli, corpus, files):
    listed = [json.loads(line) for line in (corpus / "expected.jsonl").read_text().splitlines()]
    assert len(listed) >= 647
    for name in files:
        shown = json.loads(cli("show", "--format", "json", corpus / name).out)
        expected = [plan for plan in listed if plan["file"] == name]
        assert len(shown["errors"]) == sum(not plan["complete"] for plan in expected), name
        for plan, wanted in zip(shown["plans"], [plan for plan in expected if plan["complete"]], strict=True):
            operators = {operator["id"]: operator for operator in plan["operators"]}
            assert len(operators) == len(wanted["operators"])
            for operator in wanted["operators"]:
                # The list has no cost for RETURN, whose cost is the report's Total Cost.
                keys = [key for key in operator if (key, operator["name"]) != ("cost", "RETURN")]
                assert [operators[operator["id"]][key] for key in keys] == [operator[key] for key in keys], name


def test_only_the_real_plan_that_gave_a_wrong_answer_draws_an_error_a_warning_or_a_doubt(files):
    found = Counter((str(f.level), f.rule) for _, plan in plans_in(files, *Form) for f in explainer.check(plan))
    failing = [
        (name, finding.line, finding.rule)
        for name, (_, reading) in files.items()
        for plan in reading.plans
        for finding in explainer.check(plan)
        if finding.level != "note"
    ]
    assert failing == [("neoview/seabase_EXPECTED033.daeb4ae8", 321, "partitioning-mismatch")]
    assert ("note", "doubtful-text") not in found
    assert [found["note", rule] for rule in ("large-broadcast", "serial-source", "repartitioned-twice")] == [
        20,
        7,
        2,
    ]


def test_ibms_page_passes_unless_parallelism_is_expected(cli, corpus):
    page = (corpus / "db2/ibm-nickname-fetching.txt").read_bytes()
    assert cli(stdin=page).out.count("RETURN") == 2
    assert cli("check", stdin=page).status == 0
    result = cli("check", "--expect", "parallel", "--format", "concise", stdin=page)
    assert result.status == 1
    assert re.findall(r":(\d+): error\[(.*?)\]", result.out) == [("49", "ship-without-tq")]


def test_cost_goes_where_the_work_is(files):
    def shares(name):
        (plan,) = json.loads(explainer.render(files[name][1].plans, "json"))["plans"]
        return {
            op["id"]: (round(op["cost_share"], 2), round(op["runs"]))
            for op in plan["operators"]
            if op["cost_share"] > 0.1
        }

    assert shares("db2/qf-job-blu-smp-ctq-extstats.exfmt") == {7: (0.52, 1), 9: (0.38, 1)}
    assert shares("db2/qf-tpcds-actuals-dptable.exfmt") == {7: (0.3, 136), 8: (0.64, 136)}


def test_shares_add_up_on_every_plan_with_costs(files):
    plans = [plan for _, plan in plans_in(files, *Form) if any(op.cost.value for op in plan.operators.values())]
    assert len(plans) > 100
    assert [sum(Analysis(plan).cost_fractions.values()) for plan in plans] == pytest.approx([1] * len(plans))


def test_every_graph_is_redrawn_as_db2exfmt_drew_it_even_from_its_details(files):
    drawn = plans_in(files, Form.GRAPH, Form.REPORT)
    assert len(drawn) == 12
    for lines, plan in drawn:
        graph = explainer.render(plan, "graph")
        start = plan.line - 1 - graph.partition("RETURN")[0].count("\n")
        end = start + graph.count("\n")
        assert textwrap.dedent("".join(f"{line.rstrip()}\n" for line in lines[start:end])) == textwrap.dedent(graph)
        if plan.form is Form.REPORT:
            assert explainer.render(explainer.parse("\n".join(lines[:start] + lines[end:])), "graph") == graph


def test_every_summary_table_is_printed_again_row_for_row(files):
    tables = plans_in(files, Form.TABLE)
    assert len(tables) == 521
    for lines, plan in tables:
        rows = [lines[operator.line - 1].rstrip() for operator in plan.operators.values()]
        assert explainer.render(plan, "summary").splitlines()[3:] == rows


def test_a_listing_gives_the_table_that_the_engine_printed_for_it(files):
    plans = files["neoview/seabase_EXPECTED016"][1].plans
    tables = {plan.statement.replace(" ", ""): plan for plan in plans if plan.form is Form.TABLE}
    listings = [plan for plan in plans if plan.form is Form.LISTING]
    assert len(listings) == 7
    for listing in listings:
        table = tables["".join(listing.statement.split())]
        assert explainer.render(listing, "summary") == explainer.render(table, "summary")


def test_real_trees_fit_the_page(files):
    widths = [
        len(line)
        for _, plan in plans_in(files, *Form)
        for line in explainer.render(plan).splitlines()
        if "  " in line and "try: " not in line
    ]
    assert sum(width > 100 for width in widths) == 0


def essence(plan):
    return structure(plan), [(f.rule, f.level, f.operator) for f in explainer.check(plan) if f.rule != "doubtful-text"]


PASTED = [
    "db2/needle-recursive-subquery-graph.txt",
    "db2/needle-shared-temps-dag-graph.txt",
    "db2/qf-tpcds-actuals-dptable.exfmt",
    "db2/ibm-nickname-fetching.txt",
    "neoview/seabase_EXPECTED016.23e2f774",
    "neoview/hive_EXPECTED015",
    "neoview/newregr_exeperf_SORT_PLAN.EXP",
]


@pytest.mark.parametrize("how", [*HARMLESS, *MOVING, *WITHOUT_COLUMNS])
def test_mangled_real_files_are_never_misread(files, how):
    mangle = HARMLESS.get(how) or WITHOUT_COLUMNS.get(how) or MOVING[how][0]
    for name in PASTED:
        lines, clean = files[name]
        plans, errors, _ = read(mangle("\n".join(lines)))
        assert not errors, name
        assert list(map(essence, plans)) == list(map(essence, clean.plans)), name


@pytest.mark.parametrize(
    ("name", "old", "phrase"),
    [
        ("016", "23e2f774", "Removed: esp_exchange (repartition)."),
        ("025", "f4b48658", "2 added, 3 gone"),
        ("033", "daeb4ae8", "Added: sort."),
    ],
)
def test_diff_over_the_engines_history(cli, corpus, name, old, phrase):
    result = cli("diff", corpus / f"neoview/seabase_EXPECTED{name}.{old}", corpus / f"neoview/seabase_EXPECTED{name}")
    assert result.status == 1
    assert phrase in " ".join(result.out.split())
