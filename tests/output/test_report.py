"""The report format: a plan in its database's own form."""

from dataclasses import replace
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import explainer
from explainer.ir import Diagnostic, Field, ForcedBy, JoinType, Key, NodeMap, Partitioning, Predicate, Role, Scheme
from explainer.read import read
from explainer.sql.expressions import Column
from tests.support.helpers import ROOT, sample
from tests.support.reports import MASKINGS, differences, findings

FOLDERS = ("tests/cases", "tests/faults/verdicts", "tests/faults/words", "tests/faults/advice", "samples")
DETAILS, GRAPH, REPORT = (f"db2-parallel-fetch{form}.exfmt" for form in (".details", ".graph", ""))
TABLE, LISTING, ROWS = (f"neoview-join.{form}.explain" for form in ("table", "listing", "rows"))
JOIN = "db2-join.exfmt"
OLD_TABLE = """\
LC   RC   OP   OPERATOR              OPT       DESCRIPTION           CARD
---- ---- ---- --------------------  --------  --------------------  ---------
3    .    4    root                                                  1.00E+002
2    .    3    split_top                       1:4(hash2){:<10}  1.00E+002
1    .    2    partition_access                                      1.00E+002
.    .    1    file_scan             fs fr     T                     1.00E+002
"""
OTHER = Key("Q1.OTHER", Column("OTHER", ("Q1",)), True)


def plan_of(name):
    return explainer.parse(sample(name))[0]


def printed(plan):
    return explainer.render(plan, "report")


@pytest.fixture(scope="module")
def files():
    paths = [path for folder in FOLDERS for path in sorted((ROOT / folder).rglob("*")) if path.is_file()]
    # db2expln's output is printed as db2exfmt's, which has no place for some of its facts.
    paths = [path for path in paths if path.suffix != ".expln"]
    found = {path: plans for path in paths if (plans := read(path.read_bytes()).plans)}
    assert len(found) > 100
    return found


@pytest.mark.parametrize("masking", MASKINGS)
def test_every_made_up_plan_reads_back_with_the_original_findings(files, masking):
    for path, plans in files.items():
        masked = [MASKINGS[masking](plan) for plan in plans]
        assert differences(masked) == [], path
        assert list(map(findings, masked)) == list(map(findings, plans)), path


def test_all_plans_read_back_from_one_output(files):
    assert differences([plan for plans in files.values() for plan in plans]) == []


def test_any_form_can_follow_any_other():
    plans = [plan_of(name) for name in (DETAILS, GRAPH, REPORT, TABLE, LISTING, ROWS)]
    plans.append(replace(plan_of(GRAPH), diagnostics=(Diagnostic("EXP0060W", "Something is amiss.", 1),)))
    for pair in product(plans, repeat=2):
        assert differences(list(pair)) == []


@pytest.mark.parametrize(
    ("name", "present", "absent"),
    [
        (GRAPH, "RETURN", ["Plan Details", "Statement", "EXPLAIN INSTANCE", "Objects Used", "Diagnostic"]),
        (DETAILS, "1) RETURN: (Return Result)", ["\nAccess Plan:", "(   1)"]),
        (TABLE, "LC   RC   OP", ["SEQ_NO"]),
        (ROWS, "NODE LISTING", ["SEQ_NUM", "LC   RC"]),
    ],
)
def test_a_form_keeps_to_its_own_sections(name, present, absent):
    text = printed(plan_of(name))
    assert present in text
    assert [section for section in absent if section in text] == []


def test_a_listing_is_aligned_as_the_engine_aligns_it():
    original = sample(LISTING).splitlines()
    start = next(index for index, line in enumerate(original) if line.endswith("NODE LISTING"))
    assert "\n".join(original[start : start + 20]) in printed(plan_of(LISTING))


@pytest.mark.parametrize("block", [2, 3])
def test_details_that_were_cut_stay_cut(block):
    text = sample(REPORT)
    (plan,) = explainer.parse(text[: text.index("\n", text.index(f"\n\t{block}) ") + 1)])
    assert {operator.described for operator in plan.operators.values()} == {True, False}
    assert differences([plan]) == []


@pytest.mark.parametrize("masking", MASKINGS)
@pytest.mark.parametrize("mark", ["*", " ***LINES DROPPED***"])
@pytest.mark.parametrize("key", ["fragment_id", "sort_key", "hash_join_predicates"])
def test_a_cut_description_stays_cut(key, mark, masking):
    lines = sample(LISTING).splitlines()
    index = next(index for index, line in enumerate(lines) if line.startswith(f"  {key} "))
    lines[index] += mark
    (plan,) = explainer.parse("\n".join(lines))
    assert not all(operator.described for operator in plan.operators.values())
    assert differences([MASKINGS[masking](plan)]) == []


def test_a_merge_mark_in_one_table_settles_nothing_in_another():
    unknown, marked = (explainer.parse(OLD_TABLE.format(mark))[0] for mark in ("", " (m)"))
    assert unknown.operators[3].exchange.merges is None
    assert differences([unknown, marked]) == []


def test_a_table_keeps_its_warnings_and_only_its_own_settings():
    warning = Diagnostic("WARNING[6008]", "Statistics for column (A) were not available.", 1, missing_statistics=True)
    bare = replace(plan_of(TABLE), statement="select 1", settings=())
    settings = (Field("ATTEMPT_ESP_PARALLELISM", "off"), Field("QUERY SHAPE", "forced"))
    tuned = replace(bare, diagnostics=(warning,), settings=settings, forced_by=ForcedBy.SHAPE)
    assert ">>cqd ATTEMPT_ESP_PARALLELISM 'off';" in printed(tuned)
    assert differences([tuned, bare, replace(bare, statement=None), tuned]) == []


@pytest.mark.parametrize("name", [REPORT, TABLE, ROWS])
@pytest.mark.parametrize(
    "statement",
    [
        "select a -- it's a; comment\nfrom t -- and another",
        "select '\nAccess Plan:\n-----------\nPlan Details:\n-------------\n' from t",
        "select a /*\nObjects Used in Access Plan:\n-----\n--- SQL operation complete.\n*/ from t",
    ],
)
def test_a_statement_can_hold_headings_and_comments(name, statement):
    assert differences([replace(plan_of(name), statement=statement)] * 2) == []


def changed(plan, home, change):
    """The plan with the first such fact changed, and that operator's id."""
    id = next(id for id, operator in plan.operators.items() if getattr(operator, home))
    operator = replace(plan.operators[id], **{home: change(getattr(plan.operators[id], home))})
    return replace(plan, operators={**plan.operators, id: operator}), id


def rehashed(exchange):
    function = exchange.producers.partitioning._replace(keys=(OTHER._replace(descending=False),), ways=16)
    return exchange._replace(producers=exchange.producers._replace(processes=16, partitioning=function))


def unmerged(exchange):
    return exchange._replace(merges=False, merge_keys=())


FILTER = Predicate("(Q1.A = 7)", Role.FILTER, "Residual Predicate", 0.125)


@pytest.mark.parametrize(
    ("name", "home", "change", "spelling"),
    [
        (JOIN, "exchange", lambda queue: queue._replace(merge_keys=(OTHER,)), "1: Q1.OTHER(D)"),
        (JOIN, "exchange", unmerged, " DTQ"),
        (JOIN, "exchange", lambda queue: queue._replace(listens=True), "LISTENER"),
        (JOIN, "join", lambda join: join._replace(type=JoinType.ANTI), "LEFT (ANTI)"),
        (JOIN, "sort", lambda sort: sort._replace(keys=(OTHER,), unique=True), "1: Q1.OTHER(D)"),
        (JOIN, "scan", lambda scan: scan._replace(locks_table="EXCLUSIVE", reverse=True), "EXCLUSIVE"),
        (JOIN, "scan", lambda scan: scan._replace(data_partitions_read=3, eliminates_partitions=True), "DP Elim"),
        (JOIN, "predicates", lambda _: (FILTER,), "0.125"),
        (REPORT, "ship", lambda ship: ship._replace(server="FAR", statement="SELECT 7 FROM T"), "SELECT 7 FROM T"),
        (LISTING, "exchange", rehashed, "hash2 partitioned 16 ways on (Q1.OTHER)"),
        (LISTING, "exchange", unmerged, "ESP_EXCHANGE"),
        (LISTING, "exchange", lambda one: one._replace(node_map=NodeMap("(5:5)", 2, (("5", 2),))), "(5:5)"),
        (LISTING, "sort", lambda sort: sort._replace(keys=(OTHER,)), "inverse(Q1.OTHER)"),
        (LISTING, "predicates", lambda old: (old[0]._replace(text="(A = B)"),), "(A = B)"),
        (TABLE, "exchange", lambda one: one._replace(producers=one.producers._replace(processes=16)), "1:16("),
    ],
)
def test_a_report_follows_the_typed_facts(name, home, change, spelling):
    original = plan_of(name)
    plan, id = changed(original, home, change)
    assert printed(plan) != printed(original)
    assert spelling in printed(plan)
    (again,) = explainer.parse(printed(plan))
    assert getattr(again.operators[id], home) == getattr(plan.operators[id], home)


def test_a_queue_is_named_by_how_it_sends_rows():
    plan = plan_of(JOIN)
    queue = next(one for one in plan.operators.values() if one.exchange and one.exchange.consumers.many)
    scattered = queue.exchange.consumers._replace(partitioning=Partitioning(Scheme.RANDOM, "scatter"))
    operator = replace(queue, exchange=queue.exchange._replace(consumers=scattered))
    (again,) = explainer.parse(printed(replace(plan, operators={**plan.operators, queue.id: operator})))
    assert (again.operators[queue.id].name, again.caveats) == ("STQ", ())


@given(st.lists(st.text("AB.,", min_size=1, max_size=90), min_size=1, max_size=8))
def test_a_wrapped_value_reads_back_as_it_was(words):
    text = f"({' '.join(words)})"
    plan, id = changed(plan_of(LISTING), "predicates", lambda old: (old[0]._replace(text=text),))
    assert explainer.parse(printed(plan))[0].operators[id].predicates[0].text == text
