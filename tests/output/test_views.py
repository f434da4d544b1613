import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import explainer
from explainer.output import FORMATS
from tests.support import db2, neoview
from tests.support.helpers import FORMS, plan_of, sample, structure

SHOWN = [
    *FORMS,
    "db2-serial-fetch.exfmt",
    "neoview-512.table.explain",
    "neoview-self-reference.listing.explain",
    "advice/estimate-off.exfmt",
]


@pytest.mark.parametrize("name", SHOWN)
def test_tree(name, snapshot):
    tree = explainer.render(plan_of(sample(name)))
    assert tree.isascii()
    assert max(map(len, tree.splitlines())) <= 100
    assert tree == snapshot


@pytest.mark.parametrize("format", ["graph", "summary", "table", "shape", "dot", "mermaid"])
@pytest.mark.parametrize("name", ["faulty/ship-without-tq.exfmt", "neoview-join.listing.explain"])
def test_other_formats(name, format, snapshot):
    assert explainer.render(plan_of(sample(name)), format) == snapshot


def test_details(snapshot):
    tree = explainer.render(plan_of(sample("faulty/ship-without-tq.exfmt")), details=True)
    assert "Predicate used in Join: (Q1.CUSTOMER = Q2.ID)" in tree
    assert tree == snapshot


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        (
            "db2-parallel-fetch.exfmt",
            ["is fetched in parallel", "GRPBY 2 combines those groups", "is a template"],
        ),
        (
            "db2-serial-fetch.exfmt",
            ["on the coordinator alone", "can be run on ORASRV as it stands", 'FROM "CRM"."CUSTOMER"'],
        ),
        ("neoview-512.table.explain", ["512->1", "without moving rows; the text does not show"]),
        (
            "neoview-join.listing.explain",
            ["a full copy of CAT.SCH.CUSTOMER", "merge on TOTAL", "node map (\\NSK:0:1"],
        ),
        ("advice/large-repartition.exfmt", ["redistributes APP.ORDERS", "rows per partition"]),
        ("db2-slow-join.exfmt", ["rows per partition, on about 4 partitions"]),
        (
            "advice/scan-per-outer-row.exfmt",
            ["READS is the estimated total of all RUNS of an operator; ROWS is per run"],
        ),
        ("db2-parallel-fetch.graph.exfmt", ["does not show whether the source groups the rows too"]),
        ("neoview-self-reference.listing.explain", ["self-reference protection", "128 DAMs"]),
    ],
)
def test_plain_words(name, phrases):
    text = " ".join(explainer.render(plan_of(sample(name))).split())
    assert [phrase for phrase in phrases if phrase not in text] == []


def test_json_has_the_three_properties():
    (plan,) = json.loads(explainer.render(plan_of(sample("neoview-join.listing.explain")), "json"))["plans"]
    sort = next(operator for operator in plan["operators"] if operator["id"] == 5)
    assert (sort["placement"]["place"], sort["placement"]["processes"]) == ("workers", 8)
    assert sort["distribution"] == {"scheme": "hashed", "tag": "hash2", "keys": ["CAT.SCH.ORDERS.ID"]}
    assert sort["order"]["keys"] == [{"key": "CAT.SCH.ORDERS.TOTAL", "descending": False}]
    assert sum(operator["cost_share"] for operator in plan["operators"]) == pytest.approx(1)


@pytest.mark.parametrize("form", ["listing", "rows"])
def test_the_summary_of_a_listing_is_the_engines_table(form):
    assert explainer.render(plan_of(sample(f"neoview-join.{form}.explain")), "summary") in sample(
        "neoview-join.table.explain"
    )


def test_summary_codes_and_cut_digits():
    leaf = neoview.scan(name="file_scan", rows=1999, fast_scan="used", olt_optimization="used", mdam="on")
    rows = explainer.render(plan_of(neoview.listing(neoview.root(leaf, upd_action_on_error="return"))), "summary")
    assert [row[15:].split() for row in rows.splitlines()[3:]] == [
        ["root", "r", "1.99E+003"],
        ["file_scan", "o", "fs", "T", "(m)", "1.99E+003"],
    ]


SECRETS = "('s3cr3t', 987654321, X'5EC2E7', 4242.4242, DATE '1999-12-31')"


@pytest.mark.parametrize("format", FORMATS)
def test_redaction_leaves_no_literal(cli, format):
    statement = f"select a /* s3cr3t */ from t where b in {SECRETS} order by a -- s3cr3t"
    leaf = neoview.scan(
        executor_predicates=f"(B in {SECRETS})",
        unique_rows="s3cr3t",
        news="s3cr3t",
        **{"begin_keys(incl)": "s3cr3t"},
    )
    key = "(A + 987654321)"
    spread = neoview.exchange(leaf, 1, 8, f"range partitioned 8 ways on ({key}) with boundaries{SECRETS}")
    top = neoview.root(neoview.exchange(neoview.sort(spread, key)), key, MY_SETTING="s3cr3t")
    fetch = db2.ship(
        remote=f"SELECT 1 FROM T WHERE B IN {SECRETS} AND C = 's3cr3t",
        predicates=[f"Q1.B IN {SECRETS}"],
        NEWS="s3cr3t",
    )
    texts = [write(top, statement) for write in (neoview.listing, neoview.rows)]
    texts.append(neoview.table(top, f"{statement}\n", "*** WARNING[8402] Overflow on s3cr3t."))
    texts.append(
        db2.report(db2.sort(fetch, "(Q1.A + 987654321)(A)"), statement, ["EXP0060W  Value s3cr3t."], statement)
    )
    secret = re.compile("s3cr3t|987654321|5EC2E7|4242|1999")
    for text in texts:
        assert secret.search(cli("--details", stdin=text).out)
        for arguments in (
            ["--format", format, "--details"],
            ["--list"],
            ["check", "--format", "json", "--unverified"],
        ):
            result = cli(*arguments, "--redact", stdin=text)
            assert result.out
            assert not secret.search(result.out + result.err)


@pytest.mark.parametrize("format", FORMATS)
def test_control_characters_never_get_out(cli, format, tmp_path):
    nasty = "A\x1b[2J\x1b]0;title\x07\x9b31m\x08\u202eB"
    path = tmp_path / "a\x1b[2J\n.exfmt"
    path.write_text(db2.report(db2.ship(remote=nasty, predicates=[nasty]), f"SELECT '{nasty}'"))
    result = cli("--format", format, "--details", "--expect", "parallel", path)
    assert result.status == 0
    assert all(line.isprintable() for line in result.out.split("\n"))


figures = st.sampled_from([0, 0.000566813, 1, 25, 962330, 2.8804e06, 1e12])
names = st.from_regex(r"[A-Z][A-Z0-9_]{0,17}", fullmatch=True)


@st.composite
def db2_plans(draw):
    temps, actuals = [], draw(st.booleans())

    def build(depth):
        shape = draw(st.sampled_from(["scan", "again"] + ["one", "temp", "join", "fetch", "union"] * (depth < 4)))
        more = {"rows": draw(figures), "cost": draw(figures), "actual": draw(figures) if actuals else None}
        table = db2.Object(f"{draw(names)}.{draw(names)}", draw(st.sampled_from(list(db2.TYPES))), rows=draw(figures))
        if shape == "again" and temps:
            return db2.Op("TBSCAN", draw(st.sampled_from(temps)), **more)
        if shape == "temp":  # Known before its input is built, so that a plan can recurse.
            temps.append(temp := db2.Op("TEMP", **more))
            temp.inputs = [build(depth + 1)]
            return db2.Op("TBSCAN", temp, **more)
        if shape == "join":
            symbols = {
                "OUTERJN": draw(st.sampled_from([None, "FULL", "LEFT (ANTI)"])),
                "EARLYOUT": draw(st.sampled_from(["NONE", "RIGHT"])),
            }
            return db2.join(build(depth + 1), build(depth + 1), **symbols, **more)
        if shape == "union":
            return db2.Op("UNION", *(build(depth + 2) for _ in range(draw(st.integers(2, 6)))), **more)
        if shape == "one":
            return db2.tq(build(depth + 1), **more)
        return db2.Op("FETCH", build(depth + 1), table, **more) if shape == "fetch" else db2.Op("TBSCAN", table, **more)

    return plan_of(db2.details(build(0)))


@given(db2_plans())
def test_a_drawn_graph_reads_back_as_the_same_plan(plan):
    def facts(one):
        return [(op.actual_rows, op.cost, op.io_cost, op.objects) for op in list(one.operators.values())[1:]]

    again = plan_of(explainer.render(plan, "graph"))
    assert structure(again) == structure(plan)
    assert facts(again) == facts(plan)


def _grow(below):
    counts = st.sampled_from([1, 4, 16])
    return st.one_of(
        st.builds(
            neoview.exchange,
            below,
            counts,
            st.sampled_from([1, 4]),
            st.sampled_from([None, "broadcast 4 times"]),
            st.sampled_from([None, "A"]),
        ),
        st.builds(neoview.sort, below),
        st.builds(neoview.join, below, below, st.sampled_from(["nested_join", "hybrid_hash_anti_semi_join"])),
    )


@given(st.recursive(st.builds(neoview.scan, names, rows=st.sampled_from([0, 1, 0.25, 3.14e9])), _grow, max_leaves=6))
def test_a_printed_summary_reads_back_as_the_same_plan(child):
    def sides(exchange):
        return [(side.processes, side.partitioning.scheme) for side in (exchange.producers, exchange.consumers)]

    def facts(plan):
        return [
            (
                op.id,
                op.name.lower()[:20],
                op.input_ids,
                op.rows.value,
                [item.name for item in op.objects],
                op.exchange and (op.merges, sides(op.exchange)),
            )
            for op in plan.operators.values()
        ]

    plan = plan_of(neoview.listing(neoview.root(child)))
    assert facts(plan_of(explainer.render(plan, "summary"))) == facts(plan)


def test_a_comment_that_a_listing_wraps_leaks_nothing():
    statement = "select a -- " + "x " * 30 + "it's from t where b = 's3cr3t'"
    assert "s3cr3t" not in explainer.render(neoview.listing(neoview.root(neoview.scan()), statement), redact=True)


@pytest.mark.parametrize("start", ["/* a /* b */ don't */", "`it's`", "'it\\'s'", "'O'Neil'"])
def test_quotes_out_of_step_leak_nothing(start):
    for text in (f"SELECT {start} FROM T WHERE A = 's3cr3t' AND B = {end}" for end in (start, "1")):
        assert "s3cr3t" not in explainer.render(db2.report(db2.ship(remote=text), text), redact=True, details=True)


def test_a_summary_keeps_a_table_functions_name():
    text = neoview.table(neoview.root(neoview.Op("tmudf", neoview.scan(), table="SESSIONIZE")))
    assert "SESSIONIZE" in explainer.render(text, "summary")


def test_the_tree_explains_only_the_marks_that_it_shows():
    text = sample("db2-slow-join.exfmt")
    plain, early = (explainer.render(plan_of(item)) for item in (text, text.replace(" HSJOIN", "^HSJOIN", 1)))
    assert "cost 416,660 timerons" in plain
    assert "\n<- 1 marks the operator that note 1 below is about\n" in plain
    assert "early-out" not in plain and "as read by operator" not in plain
    assert "\n^HSJOIN is an early-out join" in early
    assert "marks the operator" not in explainer.render(plan_of(sample("db2-parallel-fetch.exfmt")))


def test_the_tree_explains_the_number_after_a_table_that_is_read_twice():
    text = explainer.render(plan_of(sample("db2-slow-join.exfmt").replace("CUSTOMER", "ORDERS  ")))
    assert "on ORDERS#8.CUST_ID = ORDERS#6.CUST_ID" in text
    assert "\nORDERS#8 is the table ORDERS as read by operator 8\n" in text
