import pytest

import explainer
from tests.support import neoview
from tests.support.helpers import failures, verdicts
from tests.support.neoview import Op, exchange, hashed, join, listing, root, rows, scan, sort, table

ORDERED = "select * from t order by a"
BROADCAST, ROUND = "broadcast 8 times", "round robin partitioned"


def dam(child=None):
    return Op("partition_access", child or scan(name="file_scan"))


def merged(below, merge, order, under=None):
    return root(exchange(sort(under or scan(), below), merge=merge), order)


def spread(to, name="T"):
    return exchange(scan(name), 4, 8, to)


def joined(left, right, name="hybrid_hash_join"):
    return root(exchange(join(left, right, name)))


SOUND = {
    "salted keys": merged("_SALT_, A", "A", "A"),
    "a constant column": merged("B, A", "A", "A", scan(executor_predicates="(B = %('x')) and (C > 1)")),
    "a constant in both key ends": merged(
        "B, A", "A", "A", scan(begin_key="(B = 1), (A = <min>)", end_key="(B = 1), (A = <max>)")
    ),
    "a constant by way of an equal column": merged(
        "K, A", "A", "A", join(scan(), scan("U", executor_predicates="(J = 1)"), on="(T.K = U.J)")
    ),
    "aliases and index columns": merged("CAT.SCH.IX.A@", "X.A", "CAT.SCH.T.A"),
    "an interval, and a column called DATE": merged(
        "B, DATE, A", "A", "A", scan(executor_predicates="(B = INTERVAL '1' DAY) and (DATE = 3)")
    ),
    "expressions": merged("(A + 1)", "B", "B"),
    "one producer": root(exchange(sort(scan(), "A"), 1), "A"),
    "a sort above the gather": root(sort(exchange(scan())), "A"),
    "one row": root(exchange(dam(scan(name="file_scan_unique")), name="split_top"), "A"),
    "a scan's key is no proof": root(exchange(scan(key_columns="B"), merge="A"), "A"),
    "a join may extend the order": root(join(sort(scan(), "A"), scan("U"), "nested_join"), "A, B"),
    "grouping in any arrangement": root(Op("sort_groupby", sort(scan(), "inverse(B), A, C"), grouping_columns="A, B")),
    "an unknown operator": root(exchange(Op("teleport", join(scan(), scan("U"))), merge="A"), "A"),
    "a write": root(Op("tuple_flow", exchange(sort(scan())), scan(name="trafodion_insert")), "A"),
    "a protected exchange": root(exchange(sort(scan()), merge="B", self_referencing_update="yes"), "A"),
    "one DAM for each ESP": root(exchange(exchange(dam(), 8, 8, name="split_top"), merge="A"), "A"),
    "a skew pair": joined(spread(hashed(8, method="hash2-ud")), spread(hashed(8, method="hash2-br"))),
    "a random side against a broadcast": joined(spread(ROUND), spread(BROADCAST)),
    "a broadcast outer side of an inner join": joined(spread(BROADCAST), scan("U")),
    "a partial leaf over random rows": root(
        Op("hash_partial_groupby_root", exchange(Op("hash_partial_groupby_leaf", spread(ROUND))))
    ),
    "a group-by in the DAM": root(dam(Op("hash_groupby", scan(name="file_scan")))),
}

FAULTY = {
    "a range is no constant": (
        merged("B, A", "A", "A", scan(begin_key="(B = 1)", end_key="(B = 5)")),
        "merge-key-mismatch",
        "esp_exchange",
    ),
    "an or fixes nothing": (
        merged("B, A", "A", "A", scan(executor_predicates="(B = 1) or (C = 2)")),
        "merge-key-mismatch",
        "esp_exchange",
    ),
    "merge keys end too soon": (merged("A, B", "A", "A, B"), "merge-key-mismatch", "esp_exchange"),
    "wrong above and below": (merged("A", "B", "A"), "merge-key-mismatch", "esp_exchange"),
    "a mixing exchange under a merge": (
        root(exchange(exchange(sort(scan()), 4, 8), merge="A"), "A"),
        "missing-merge",
        "esp_exchange",
    ),
    "a split_top that mixes": (root(exchange(dam(), name="split_top"), "A"), "missing-merge", "split_top"),
    "a merge join's right input": (
        root(join(sort(scan(), "K"), exchange(sort(scan("U"), "K")), "merge_join")),
        "missing-merge",
        "esp_exchange",
    ),
    "a merge join on other keys": (
        root(join(sort(scan(), "K"), sort(scan("U"), "B"), "merge_join")),
        "unordered-input",
        "merge_join",
    ),
    "a window": (
        root(Op("sequence", Op("hash_groupby", scan()), required_order="A")),
        "unordered-input",
        "sequence",
    ),
    "a function of other ways": (
        root(exchange(scan(), child_partitioning_function=hashed(4))),
        "process-count-mismatch",
        "esp_exchange",
    ),
    "two consumers in the master": (root(exchange(scan(), 8, 2)), "process-count-mismatch", "esp_exchange"),
    "one wrong producer count": (
        root(exchange(join(spread(None), spread(None)), 6)),
        "process-count-mismatch",
        "esp_exchange",
    ),
    "a replicated side of a full join": (
        joined(scan(), spread(BROADCAST), "full_hybrid_hash_join"),
        "partitioning-mismatch",
        "full_hybrid_hash_join",
    ),
    "a semi join's left side": (
        joined(sort(spread(BROADCAST)), scan(), "hybrid_hash_semi_join"),
        "partitioning-mismatch",
        "hybrid_hash_semi_join",
    ),
    "randomNum": (
        joined(spread(hashed(8, "randomNum")), spread(None)),
        "partitioning-mismatch",
        "hybrid_hash_join",
    ),
    "a split_top with no DAM under it": (
        root(exchange(scan(), name="split_top")),
        "misplaced-operator",
        "split_top",
    ),
    "a split_top over a bare DAM scan": (
        root(exchange(scan(name="file_scan"), name="split_top")),
        "misplaced-operator",
        "file_scan",
    ),
    "an exchange in the DAM": (root(dam(exchange(dam(), 4, 4))), "misplaced-operator", "esp_exchange"),
    "a missing sort under two consumers": (
        root(Op("sort_groupby", join(scan(), scan("U")), grouping_columns="A"), "A"),
        "unordered-input",
        "sort_groupby",
    ),
    "one random spread under two consumers": (
        joined(Op("hash_groupby", spread(ROUND)), spread(None)),
        "partitioning-mismatch",
        "hash_groupby",
    ),
    "one row from each of many": (
        root(exchange(Op("sort_scalar_aggr", scan()))),
        "partitioning-mismatch",
        "sort_scalar_aggr",
    ),
    "a merge join's inputs in opposite directions": (
        root(join(sort(scan(), "T.K"), sort(scan("U"), "inverse(U.K)"), "merge_join")),
        "unordered-input",
        "merge_join",
    ),
    "a count over a DAM in each ESP": (
        root(exchange(Op("sort_scalar_aggr", dam()))),
        "partitioning-mismatch",
        "sort_scalar_aggr",
    ),
    "a second root": (root(root(scan())), "misplaced-operator", "root"),
}


@pytest.mark.parametrize("write", [listing, rows])
@pytest.mark.parametrize("name", SOUND)
def test_sound(name, write):
    assert failures(write(SOUND[name])) == []


@pytest.mark.parametrize("write", [listing, rows])
@pytest.mark.parametrize("name", FAULTY)
def test_one_fault_gives_one_finding(name, write):
    plan, rule, operator = FAULTY[name]
    assert failures(write(plan)) == [("error", rule, operator)]


def test_a_table_without_its_statement_can_only_warn():
    plan = root(Op("firstn", exchange(sort(scan()))))
    assert verdicts(table(plan, None)) == [("warning", "missing-merge", "esp_exchange")]
    assert verdicts(table(plan, ORDERED)) == [("error", "missing-merge", "esp_exchange")]
    assert verdicts(table(plan, "select [first 3] * from t")) == []


def test_an_older_printer_marks_no_merges_unless_the_input_shows_one():
    old = table(root(exchange(sort(dam()))), ORDERED)
    (note,) = explainer.check(explainer.parse(old)[0])
    assert (note.level, note.rule, note.unverified) == ("note", "missing-merge", True)
    assert "explain without options" in note.help
    beside_a_mark = explainer.parse(old + table(merged("A", "A", "A")))[0]
    assert [finding.level for finding in explainer.check(beside_a_mark)] == ["error"]


@pytest.mark.parametrize(
    ("plan", "rule"),
    [
        (root(exchange(scan(), bottom_node_map="(\\NSK:0:1)")), "process-count-mismatch"),
        (root(exchange(join(scan(), scan("U")), 1, merge="A"), "A"), "merge-key-mismatch"),
    ],
)
def test_what_looks_wrong_without_proof_is_a_note(plan, rule):
    assert [verdict[:2] for verdict in verdicts(listing(plan))] == [("note", rule)]


@pytest.mark.parametrize(
    "plan", [joined(spread(hashed(8, "T.A")), spread(hashed(8, "U.B"), "U")), root(exchange(spread(BROADCAST)))]
)
def test_other_keys_and_collected_copies_are_warnings(plan):
    assert [verdict[:2] for verdict in verdicts(listing(plan))] == [("warning", "partitioning-mismatch")]


@pytest.mark.parametrize(
    ("statement", "key"),
    [("select * from (select a as x from t) dt order by x", "DT.X"), ("select * from vw order by x", "CAT.SCH.VW.X")],
)
def test_a_column_of_a_view_or_a_derived_table_may_be_any_below(statement, key):
    assert failures(listing(merged("CAT.SCH.T.A", "CAT.SCH.T.A", key), statement)) == []


@pytest.mark.parametrize(("fixed", "fails"), [("x", True), ("y", False)])
def test_the_statement_tells_which_side_of_a_self_join_is_fixed(fixed, fails):
    plan = merged("X.C", "X.C", "Y.A, X.C", join(scan(executor_predicates="(A = 1)"), scan(), on="(X.K = Y.K)"))
    statement = f"select * from t x, t y where x.k = y.k and {fixed}.a = 1 order by y.a, x.c"
    assert bool(failures(listing(plan, statement))) is fails


def test_several_dams_are_parallelism_and_one_esp_is_not():
    assert failures(table(root(exchange(dam(), name="split_top"))), "parallel") == []
    assert failures(table(root(exchange(scan(), 1))), "parallel") == [("error", "not-parallel", "root")]


def test_no_advice_on_an_operator_that_holds_rows_back():
    def plan(**mark):
        return listing(root(sort(exchange(scan(rows=5e6)), **mark)))

    assert verdicts(plan()) == [("note", "work-in-master", "esp_exchange")]
    assert verdicts(plan(self_referencing_update="forced_sort")) == []


@pytest.mark.parametrize(
    ("statement", "fails"),
    [
        ("select a, sum(c) from t group by rollup(a)", True),
        ("insert into u select * from (select a, sum(c) from t group by rollup(a)) x", True),
        ("insert into cube(a, b) select a, sum(c) from t group by a", False),
        ("select a, sum(c) from t group by a, s.rollup(b)", False),
        ("select a, sum(c) from t group by a union all select a, 1 from t where 1 = 0 group by rollup(a)", False),
    ],
)
def test_in_a_table_only_the_statement_shows_a_rollup(statement, fails):
    leaf = neoview.exchange(neoview.Op("hash_partial_groupby_leaf", neoview.scan()), 2, 2)
    final = neoview.Op("sort_partial_groupby_root", neoview.sort(leaf))
    assert bool(failures(neoview.table(neoview.root(neoview.exchange(final, 2)), statement))) is fails
