"""From a plan back to its query blocks. Sources are numbered from left to right in the plan."""

import pytest
from pytest import approx

from explainer.advisor.query import BaseTable, FirstRows, GroupBy, JoinGraph, Limit, UnionAll, Write
from explainer.advisor.rebuilding import blocks_of, writes_of
from explainer.ir import JoinType
from tests.advisor.made_up import analyzed, key, keys
from tests.support.db2 import Object, Op, by_index, group, join, sort, table_scan, tq

T_U, T_V, U_V = ("(Q1.K = Q2.K)", 0.001), ("(Q1.W = Q3.W)", 0.01), ("(Q2.X = Q3.X)", 0.01)
FIRST_TEN = "SELECT * FROM S.T ORDER BY A FETCH FIRST 10 ROWS ONLY"
INNER_TEN = "SELECT * FROM (SELECT * FROM S.U FETCH FIRST 10 ROWS ONLY), S.T"


def t(*predicates, **more):
    return table_scan("S.T", "Q1", 10_000, *predicates, **more)


def u(*predicates, **more):
    return table_scan("S.U", "Q2", 1000, *predicates, **more)


def v(*predicates, **more):
    return table_scan("S.V", "Q3", 100, *predicates, **more)


def nested(outer, inner, equal=None, **more):
    return join(outer, inner, name="NLJOIN", equal=equal, **more)


def blocks(*arguments, **more):
    return list(blocks_of(analyzed(*arguments, **more)))


def only(*arguments, **more):
    [block] = blocks(*arguments, **more)
    return block


def shape(relation):
    match relation:
        case BaseTable():
            return relation.object.name
        case JoinGraph():
            return f"join({', '.join(shape(item.relation) for item in relation.inputs)})"
        case UnionAll():
            return f"union({', '.join(map(shape, relation.legs))})"
        case GroupBy():
            return f"group({shape(relation.input)})"
        case Limit():
            return f"first({shape(relation.input)})"
    return "subplan"


def shapes(*arguments):
    return [shape(block.relation) for block in blocks(*arguments)]


def second_input(right, *statements):
    return blocks(join(t(), right, equal=T_U), *statements)[0].relation.inputs[1].relation


@pytest.mark.parametrize(
    ("top", "expected"),
    [
        (by_index("S.T", "Q1", 1000, ("(Q1.A = 1)", 0.1)), ["T"]),
        (group(sort(t(), "Q1.A(A)"), "Q1.A"), ["T"]),
        (Op("UNION", t(), u()), ["T", "U"]),
        (Op("TBSCAN", Object("S.F", "TABFNC")), []),
        (join(join(t(), u()), v()), ["join(T, U, V)"]),
        (join(t(), sort(tq(join(u(), v())), "Q2.K(A)")), ["join(T, U, V)"]),
        (join(t(), Op("FILTER", Op("TBSCAN", Op("TEMP", u())))), ["join(T, U)"]),
        (join(t(), Op("UNION", u(), v())), ["join(T, union(U, V))"]),
        (join(t(), group(join(u(), v()), "Q2.K")), ["join(T, group(join(U, V)))"]),
        (join(t(), sort(u(), "Q2.K(A)", UNIQUE="TRUE")), ["join(T, group(U))"]),
        (join(t(), u(), OUTERJN="FULL"), ["T", "U"]),
        (join(t(), join(u(), v(), OUTERJN="FULL")), ["join(T, subplan)", "U", "V"]),
        (join(t(), Op("FILTER", u(), v())), ["join(T, subplan)", "U", "V"]),
    ],
)
def test_the_blocks_of_a_plan(top, expected):
    assert shapes(top) == expected


@pytest.mark.parametrize("make", [lambda: Op("TEMP", join(u(), v())), lambda: join(u(), v())])
def test_what_two_operators_read_is_a_block_by_itself(make):
    shared = make()
    top = join(join(t(), Op("TBSCAN", shared)), Op("TBSCAN", shared))
    assert shapes(top) == ["join(T, subplan, subplan)", "join(U, V)"]


def many(count):
    return [table_scan("S.T", f"Q{n + 10}", 10) for n in range(count)]


@pytest.mark.parametrize(("count", "expected"), [(12, [12]), (13, [0] + [1] * 13)])
def test_a_join_of_over_twelve_tables_is_not_reordered(count, expected):
    top, *others = many(count)
    for other in others:
        top = join(top, other, equal=None)
    assert [len(block.tables) for block in blocks(top)] == expected


@pytest.mark.parametrize(("count", "expected"), [(3, "union(T, T, T)"), (4, "subplan")])
def test_a_union_of_too_many_legs_is_a_subplan(monkeypatch, count, expected):
    monkeypatch.setattr("explainer.advisor.rebuilding.MAX_UNION_LEGS", 3)
    assert shape(second_input(Op("UNION", *many(count)))) == expected


@pytest.mark.parametrize("wrap", [lambda below: group(below, "Q2.K"), lambda below: Op("UNION", below)])
@pytest.mark.parametrize(("depth", "expected"), [(5, [2]), (6, [1, 1])])
def test_a_table_that_is_nested_over_six_deep_is_a_block_by_itself(wrap, depth, expected):
    below = u()
    for _ in range(depth):
        below = wrap(below)
    assert [len(block.tables) for block in blocks(join(t(), below))] == expected


@pytest.mark.parametrize(("executions", "overhead"), [(None, 700), (1000, 70)])
def test_a_block_costs_its_overhead_its_reads_and_the_rows_that_it_joins(executions, overhead):
    block = only(join(t(), u(), equal=T_U, rows=500), executions=executions)
    assert (block.overhead, block.runs) == (overhead, 1)
    assert block.present_cost == approx(overhead + 11_000 + 0.7 * (11_000 + 500))


def test_a_nested_loop_costs_its_repeated_reads_and_its_result():
    assert only(nested(v(), u(U_V), rows=50)).present_cost == approx(700 + 100 + 100 * 1000 + 0.7 * 50)


def test_the_costs_of_nested_groups_joins_and_limits_add_up():
    grouped = group(join(u(), v(), equal=U_V, rows=300), "Q2.K", rows=20)
    block = only(sort(join(t(), grouped, equal=T_U, rows=200), "Q1.A(A)", rows=10), FIRST_TEN)
    joins = 0.7 * (1100 + 300) + 0.7 * (10_020 + 200)
    assert block.present_cost == approx(700 + 11_100 + joins + 0.7 * 300 + 1.5 * 200)


def test_a_block_under_a_nested_loop_runs_for_each_outer_row():
    assert [block.runs for block in blocks(nested(v(), Op("FILTER", u(), t())))] == [1, 100, 100]


def test_a_blocks_cost_fraction_has_all_its_operators():
    legs = Op("UNION", Op("FILTER", u(cost=1), cost=2), v(cost=4), cost=8)
    top = join(Op("FILTER", t(cost=16), cost=32), group(legs, "Q2.K", cost=64), cost=128)
    assert only(Op("FILTER", top, cost=745)).cost_fraction == approx(255 / 1000)
    assert only(t(cost=0)).cost_fraction is None


@pytest.mark.parametrize(("rows", "expected"), [(400, 1), (500, 0.5), (1000, 0.2)])
def test_the_cost_of_sorting_or_grouping_a_few_rows_counts_as_the_blocks(rows, expected):
    """Few rows cost under 700: at 0.7 each for a group-by, and at 1.5 for a sort."""
    top = Op("SORT", group(t(rows=rows, cost=20), "Q1.A", cost=30), SORTKEY=["Q1.A(A)"], cost=50)
    assert only(top).cost_fraction == approx(expected)


def test_a_union_has_the_rows_and_the_sources_of_its_legs():
    union = second_input(Op("UNION", u(), v(), rows=7))
    assert (union.rows, union.sources) == (1100, {1, 2})


@pytest.mark.parametrize(
    ("right", "rows"),
    [
        (group(u(), "Q2.K", rows=50), 50),
        (group(u(rows=20), "Q2.K", rows=50), 20),
        (group(u(rows=0.1), rows=1), 1),
        (Op("FILTER", group(u(), "Q2.K", rows=50), predicates=[("(Q4.$C1 > 5)", 0.2), ("(Q4.$C2 > 5)", 0)]), 10),
        (group(u(actual=1000), "Q2.K", rows=50, actual=200), 200),
        (group(u(actual=1000), "Q2.K", rows=50, actual=199), 50),
        (group(u(actual=1000), "Q2.K", rows=50, actual=1), 50),
    ],
)
def test_a_group_by_has_its_estimate_after_having_unless_many_more_rows_were_counted(right, rows):
    found = second_input(right)
    assert (found.rows, found.sources) == (approx(rows), {1})


def test_a_subplan_has_its_rows_and_the_sources_under_it():
    found = second_input(join(u(), v(), OUTERJN="FULL", rows=70))
    assert (found.rows, found.sources) == (70, {1, 2})


def test_a_join_has_its_rows_and_each_predicate_with_the_inputs_that_it_names():
    graph = only(join(join(t(), u(), equal=T_U), v(), equal=T_V, rows=77)).relation
    assert (graph.rows, graph.sources) == (77, {0, 1, 2})
    assert [(named, item.filter_factor, item.is_join) for named, item in graph.conditions] == [
        ({0, 2}, 0.01, True),
        ({0, 1}, 0.001, True),
    ]
    assert [item[1:] for item in graph.inputs] == [(JoinType.INNER, set(), False)] * 3


def test_local_and_join_equalities_tell_distinct_values():
    block = only(join(t(("(Q1.A = 1)", 0.5)), u(), equal=T_U))
    assert [item.distinct_values for item in block.tables] == [{key("A"): 2, key("K"): 1000}, {key("K"): 1000}]


def test_a_join_predicate_on_one_input_is_left_out():
    assert only(join(t(), u(), equal="(Q1.A = 1)", OUTERJN="LEFT")).relation.conditions == []


def test_a_join_predicate_is_taken_out_of_the_inner_tables_read():
    inner = by_index("S.T", "Q1", 10_000, T_U, fetched=[("(Q1.A = 1)", 0.5)])
    graph = only(nested(join(u(), v(), equal=U_V), inner, equal=T_U)).relation
    [_, (named, on)], (read, _, after, is_correlated) = graph.conditions, graph.inputs[2]
    assert (named, on.is_key_now, read.probed_by) == ({0, 2}, True, {on})
    assert (read.rows, len(read.conditions), after, is_correlated) == (approx(5000), 1, set(), False)


@pytest.mark.parametrize(
    ("side", "expected"),
    [
        ("LEFT", [(JoinType.INNER, set()), (JoinType.INNER, set()), (JoinType.LEFT, {0, 1})]),
        ("LEFT (ANTI)", [(JoinType.INNER, set()), (JoinType.INNER, set()), (JoinType.ANTI, {0, 1})]),
        ("RIGHT", [(JoinType.RIGHT, {2}), (JoinType.RIGHT, {2}), (JoinType.INNER, set())]),
    ],
)
def test_an_outer_join_puts_its_preserved_side_first(side, expected):
    graph = only(join(join(t(), u()), v(), equal=T_V, OUTERJN=side)).relation
    assert [(item.type, item.after) for item in graph.inputs] == expected


@pytest.mark.parametrize(
    ("outer_rows", "inner", "after", "is_correlated"),
    [
        (50, group(v(U_V)), {1}, True),
        (50, group(join(v(), table_scan("S.W", "Q4", 10), equal=("(Q2.X = Q4.X)", 0.1))), {1}, True),
        (50, group(v()), {0, 1}, True),
        (2, group(v()), {0, 1}, True),
        (1, group(v()), set(), False),
        (1, group(v(U_V)), {1}, False),
        (50, Op("TBSCAN", Op("TEMP", group(v()))), set(), False),
    ],
)
def test_a_subquery_follows_the_inputs_that_it_names_or_is_repeated_for(outer_rows, inner, after, is_correlated):
    item = only(nested(join(t(), u(), rows=outer_rows), inner)).relation.inputs[2]
    assert (item.after, item.is_correlated) == (after, is_correlated)


@pytest.mark.parametrize(("columns", "named"), [("+Q5.$C0", {0, 2}), ("", {0, 1, 2})])
def test_a_computed_column_belongs_to_the_subquery_that_returns_it_or_else_to_any(columns, named):
    top = join(join(t(), group(u()), equal=None), group(v(), columns=columns), equal="(Q1.A = Q5.$C0)", columns=columns)
    assert [found for found, _ in only(top).relation.conditions] == [named]


@pytest.mark.parametrize(
    ("more", "actual", "expected"),
    [
        ({}, 40_000, 0.004),
        ({}, 39_000, 0.001),
        ({}, 100, 1e-5),
        ({}, 0, 1e-7),
        ({}, None, 0.001),
        ({"name": "MSJOIN"}, 40_000, 0.004),
        ({"name": "MSJOIN"}, 100, 0.001),
        ({"name": "NLJOIN"}, 40_000, 0.001),
        ({"OUTERJN": "LEFT"}, 50_000, 0.004),
        ({"OUTERJN": "RIGHT"}, 41_000, 0.004),
        ({"OUTERJN": "LEFT"}, 10_000, 0.001),
    ],
)
def test_actual_rows_correct_a_joins_filter_factor_where_they_prove_it_wrong(more, actual, expected):
    """There are 10,000 * 1,000 pairs of rows, and 10,000 are expected to match."""
    top = join(t(actual=10_000), u(actual=1000), equal=T_U, actual=actual, **more)
    assert [item.filter_factor for _, item in only(top).relation.conditions] == [approx(expected)]


@pytest.mark.parametrize(
    ("left", "predicates"),
    [(None, [T_U]), (10_000, [T_U, ("(Q1.A <> Q2.A)", 0.9)]), (10_000, [("(Q1.A <> Q2.A)", 0.9)])],
)
def test_a_join_is_not_corrected_without_both_counts_or_for_a_predicate_that_is_not_sargable(left, predicates):
    top = Op("HSJOIN", t(actual=left), u(actual=1000), predicates=predicates, actual=100)
    assert [item.filter_factor for _, item in only(top).relation.conditions] == [factor for _, factor in predicates]


def limit_of(*arguments):
    relation = blocks(*arguments)[0].relation
    return relation.first if isinstance(relation, Limit) else None


@pytest.mark.parametrize(
    ("below", "sort_keys", "expected"),
    [
        (t(), ["Q1.A(A)", "Q1.B(D)", "Q1.A(D)"], ((0, keys("A -B")),)),
        (join(t(), u()), ["Q2.A(A)"], ((1, keys("A")),)),
        (Op("UNION", t(), u()), ["Q4.K(D)"], ((0, keys("-K")), (1, keys("-K")))),
        (join(t(), u()), ["Q1.A(A)", "Q2.A(A)"], None),
        (t(), ["Q4.$C0(A)"], None),
        (group(t(), "Q1.A"), ["Q1.A(A)"], None),
    ],
)
def test_a_top_n_sort_is_a_limit_if_one_table_has_all_its_keys(below, sort_keys, expected):
    assert limit_of(sort(below, *sort_keys, rows=10), FIRST_TEN) == (expected and FirstRows(10, expected))


def test_a_sort_that_also_removes_duplicates_is_no_limit():
    assert limit_of(sort(t(), "Q1.A(A)", rows=10, UNIQUE="TRUE"), FIRST_TEN) is None


@pytest.mark.parametrize(("found", "rows"), [(500, 10), (3, 3)])
def test_a_limit_returns_no_more_rows_than_it_gets(found, rows):
    limit = only(sort(t(rows=found), "Q1.A(A)", rows=10), FIRST_TEN).relation
    assert (limit.rows, limit.sources, shape(limit)) == (rows, {0}, "first(T)")


@pytest.mark.parametrize(
    ("top", "order", "expected"),
    [
        (t(), "", FirstRows(10)),
        (tq(t(on="MULT")), "", FirstRows(10)),
        (t(), "ORDER BY Q1.A DESC", FirstRows(10, ((0, keys("-A")),))),
        (t(), "ORDER BY Q1.A + 1", None),
        (Op("FILTER", t(), predicates=["(Q4.$C0 <= 10)"]), "", FirstRows(10)),
        (Op("FILTER", t(), predicates=["(Q1.A <> 10)"]), "", None),
    ],
)
def test_the_statements_limit_needs_no_sort_in_the_plan(top, order, expected):
    assert limit_of(top, FIRST_TEN, f"SELECT Q1.A FROM S.T AS Q1 {order}") == expected


def test_the_statements_limit_is_over_the_whole_block():
    limit = only(join(t(), u()), "SELECT * FROM S.T, S.U FETCH FIRST 10 ROWS ONLY").relation
    assert (shape(limit), limit.rows, limit.sources) == ("first(join(T, U))", 10, {0, 1})


@pytest.mark.parametrize("right", [u(rows=10), Op("FILTER", join(u(), v()), predicates=["(Q4.$C0 <= 10)"])])
def test_an_inner_select_with_a_limit_is_not_merged_into_the_join(right):
    found = second_input(right, "SELECT * FROM (SELECT ROW_NUMBER() OVER (ORDER BY A) FROM S.U LIMIT 10), S.T")
    assert (shape(found), found.rows, min(found.sources)) == ("subplan", 10, 1)


def test_an_inner_limit_of_one_row_counts_but_an_early_out_join_does_not():
    assert shape(second_input(u(rows=1), INNER_TEN.replace("10", "1"))) == "subplan"
    assert shapes(nested(t(), u(T_U), EARLYOUT="LEFT")) == ["join(T, U)"]


@pytest.mark.parametrize(
    ("below", "select", "expected"),
    [
        (t(), "MAX(Q1.A)", FirstRows(1, ((0, keys("A")),), is_min_or_max=True)),
        (t(), "MIN(Q1.A), MAX(Q1.A)", FirstRows(1, ((0, keys("A")),), is_min_or_max=True)),
        (tq(t(on="MULT")), "MAX(Q1.A)", FirstRows(1, ((0, keys("A")),), is_min_or_max=True)),
        (Op("UNION", tq(t(on="MULT")), u()), "MAX(Q1.K)", FirstRows(1, ((0, keys("K")), (1, keys("K"))), True)),
        (t(), "MAX(Q1.A), COUNT(*)", None),
        (t(), "MAX(Q1.A + 1)", None),
        (join(t(), u()), "MAX(Q1.A)", None),
        (Op("UNION", t(), join(u(), v())), "MAX(Q1.A)", None),
    ],
)
def test_the_min_or_max_of_a_tables_column_is_its_first_row(below, select, expected):
    assert limit_of(group(below, rows=1), "SELECT 1", f"SELECT {select} FROM S.T AS Q1") == expected


@pytest.mark.parametrize(
    ("operator", "statement", "columns"),
    [("UPDATE", "UPDATE S.T SET A = 1, B = 2", {"A", "B"}), ("DELETE", "DELETE FROM S.T", None)],
)
def test_a_write_has_its_table_its_columns_its_rows_and_its_cost(operator, statement, columns):
    analysis = analyzed(Op(operator, t(rows=30, cost=75), Object("S.T", alias="Q2"), cost=25), statement)
    assert list(writes_of(analysis)) == [Write("S.T", operator.lower(), columns, 30, 0.25)]


def test_without_costs_a_write_is_taken_for_the_whole_statement():
    [write] = writes_of(analyzed(Op("INSERT", t(cost=0), Object("S.U", alias="Q2"), cost=0)))
    assert write.cost_fraction == 1
