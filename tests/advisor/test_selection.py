"""Which indexes are worth their size and upkeep. The weights are those of docs/advisor.md.

A scan of a million rows costs 700 + 1,000,000, and finding n rows by an index 700 + 15 + 8.7 n.
"""

from dataclasses import replace
from math import inf

import pytest
from pytest import approx

from explainer.advisor.predicates import Bound, BoundKind, Condition
from explainer.advisor.query import JoinGraph, JoinInput, QueryBlock, UnionAll, Write
from explainer.advisor.selection import Demand, Selection, Upkeep, Verdict, written_parts
from explainer.ir import Catalog, CatalogEntry, DataObject, JoinType
from explainer.ir.actions import IndexKey
from explainer.ir.objects import ColumnDefinition
from tests.advisor import made_up
from tests.support.indexes import T, existing, named, wanted

U = DataObject("S", "U")
SCAN = 1_000_700


def equality(column, factor, source=0):
    return Condition(column, factor, frozenset({source}), {source: Bound(IndexKey(column), BoundKind.EQUAL)})


def scanned(table=T, rows=1e6, source=0, **factors):
    conditions = [equality(column, factor, source) for column, factor in factors.items()]
    return made_up.table(rows, *conditions, source=source, operator=source, object=table)


def demand(table, *indexes, fraction=1, executions=0, overhead=700):
    block = QueryBlock(table, [table], 1, overhead, overhead + table.present_cost, None)
    return Demand(block, indexes, fraction, executions)


def finding(table=T, fraction=1, rows=1e6, executions=0, **factors):
    """It wants an index on its columns, in their order."""
    index = wanted(", ".join(factors), table)
    return demand(scanned(table, rows, **factors), index, fraction=fraction, executions=executions)


def select(*demands, writes=(), entries=(), budget=inf):
    return Selection(demands, writes, Catalog(entries), budget)


def chosen(selection):
    return sorted(f"{item.index.table.name}({named(item.index)})" for item in selection.candidates if item.index)


def verdicts(selection):
    return [item.verdict for item in selection.candidates]


def savings(selection):
    return [item.saves for item in selection.candidates]


def write(fraction, columns=None, table=T):
    return Upkeep(Write(str(table), "update", columns and frozenset(columns), 1, 1), fraction)


def widths(table=T, **lengths):
    return CatalogEntry(table, definitions=tuple(ColumnDefinition(k, "CHAR", n, False) for k, n in lengths.items()))


def test_an_index_saves_its_part_of_the_blocks_part_of_the_workload():
    reader = finding(fraction=0.5, A=1e-3)
    selection = select(reader)
    (candidate,) = selection.candidates
    assert selection.paths[reader].cost == approx(715 + 8700)
    assert (candidate.index, candidate.verdict) == (wanted("A"), Verdict.CHOSEN)
    assert candidate.saves == approx(0.5 * (1 - 9415 / SCAN))
    assert (selection.used_by(reader), candidate.wanted_by, [*candidate.used_by]) == ([candidate], [reader], [reader])


def test_an_index_that_the_optimizer_would_not_use_is_needless():
    selection = select(finding(A=0.1))
    assert (chosen(selection), verdicts(selection), savings(selection)) == ([], [Verdict.NEEDLESS], [0])


@pytest.mark.parametrize(
    ("width", "executions", "verdict"),
    [(340, 0, Verdict.CHOSEN), (341, 100, Verdict.TOO_LARGE), (341, 101, Verdict.CHOSEN)],
)
def test_an_index_must_be_worth_its_bytes(width, executions, verdict):
    """The benefit is 100 * 1,000,700 * ln(1,000,700 / 802), or 713.4 million. The price is 2 million * (16 + width)."""
    selection = select(finding(executions=executions, A=1e-5), entries=[widths(A=width)])
    assert verdicts(selection) == [verdict]
    assert savings(selection) == [approx(1 - 802 / SCAN)]


@pytest.mark.parametrize(("statements", "verdict"), [(1, Verdict.TOO_LARGE), (2, Verdict.CHOSEN)])
def test_the_benefits_for_several_statements_add_up(statements, verdict):
    readers = (finding(fraction=0.25, A=1e-5) for _ in range(statements))
    selection = select(*readers, entries=[widths(A=500)])
    assert (verdicts(selection), savings(selection)) == ([verdict], [approx(statements * 0.25 * (1 - 802 / SCAN))])


def test_a_large_table_is_worth_a_large_index_even_if_little_of_it_is_read():
    table = replace(scanned(A=1e-5), present_cost=10_000)
    assert chosen(select(demand(table, wanted("A")))) == ["T(A)"]


@pytest.mark.parametrize(("overhead", "expected"), [(3_900_000, ["T(A)"]), (4_000_000, [])])
def test_an_index_must_make_a_block_a_quarter_faster(overhead, expected):
    assert chosen(select(demand(scanned(A=1e-6), wanted("A"), overhead=overhead))) == expected


@pytest.mark.parametrize(("factor", "expected"), [(0.75, "T(A B)"), (0.77, "T(A)")])
def test_one_more_column_must_make_the_read_itself_a_quarter_faster(factor, expected):
    """A finds 10 rows, at 15 + 87. A quarter faster is 81.6, which is 7.66 rows."""
    assert chosen(select(finding(A=1e-5, B=factor))) == [expected]


@pytest.mark.parametrize(("width", "expected"), [(100, "T(A B)"), (120, "T(A)")])
def test_one_more_column_pays_for_its_own_bytes(width, expected):
    """The benefit of B is 100 * 1,000,700 * ln(8,715 / 885), or 229 million. Its price is 2 million * width."""
    selection = select(finding(A=1e-3, B=0.1), entries=[widths(A=100, B=width)])
    assert (chosen(selection), verdicts(selection)) == ([expected], [Verdict.CHOSEN])


def test_a_column_that_does_not_pay_stays_if_the_next_does():
    assert chosen(select(finding(A=1e-3, B=0.99, C=0.01, D=0.99))) == ["T(A B C)"]


@pytest.mark.parametrize(
    ("whole", "left"),
    [
        (wanted("A, B-, Z", order="B- Z", widens=U), wanted("A, B-", order="B-")),
        (wanted("A", covered="B Z"), wanted("A", covered="B")),
        (wanted("A B Z"), wanted("A B")),
    ],
)
def test_an_index_that_is_cut_back_claims_only_what_is_left(whole, left):
    (candidate,) = select(demand(scanned(A=1e-3, B=0.01), whole)).candidates
    assert (candidate.whole, candidate.index) == (whole, left)


def test_the_columns_by_which_the_plan_probes_now_are_not_cut():
    probe = replace(equality("K", 0.5), is_key_now=True, is_join=True)
    table = replace(scanned(A=1e-3), present_rows=5000, probed_by=frozenset({probe}))
    assert chosen(select(demand(table, wanted("A, K, Z")))) == ["T(A K)"]


@pytest.mark.parametrize(("indexes", "parts"), [("", 2), ("I", 2), ("IJK", 4)])
def test_a_write_is_divided_between_the_table_and_its_indexes(indexes, parts):
    entries = [existing("Z", name) for name in indexes]
    assert written_parts(T, Catalog(entries)) == parts
    assert select(writes=[write(0.5)], entries=entries).upkeep(wanted("A")) == 0.5 / parts


@pytest.mark.parametrize(("index", "upkeep"), [(wanted("A"), 0.3), (wanted("A, B"), 0.7), (wanted("A", U), 0)])
def test_upkeep_counts_the_writes_that_change_the_index(index, upkeep):
    writes = [write(0.1), write(0.2), write(0.4, "BC")]
    assert select(writes=writes).upkeep(index) == approx(upkeep / 2)


@pytest.mark.parametrize(("writing", "verdict"), [(0.39, Verdict.CHOSEN), (0.4, Verdict.SLOWS_WRITES)])
def test_an_index_must_save_more_than_it_adds_to_writes(writing, verdict):
    assert verdicts(select(finding(fraction=0.2, A=1e-5), writes=[write(writing)])) == [verdict]


@pytest.mark.parametrize(("columns", "expected"), [("A", "T(A B)"), ("B", "T(A)")])
def test_one_more_column_pays_for_the_upkeep_that_it_adds(columns, expected):
    """B saves under 1% of the workload, and the updates would add 5%."""
    assert chosen(select(finding(A=1e-3, B=0.01), writes=[write(0.1, columns)])) == [expected]


def test_of_two_indexes_that_do_the_same_work_the_smaller_stays():
    def left(**lengths):
        return chosen(select(demand(scanned(A=1e-4, B=1e-4), wanted("A"), wanted("B")), entries=[widths(**lengths)]))

    assert (left(A=4, B=40), left(A=40, B=4)) == (["T(A)"], ["T(B)"])


def test_an_index_that_exists_is_used_for_nothing_and_the_new_one_saves_only_the_rest():
    reader = demand(scanned(A=1e-2, B=1e-4), wanted("A"), wanted("B"))
    selection = select(reader, entries=[existing("A")])
    assert (chosen(selection), savings(selection)) == (["T(B)"], [approx((87_000 - 870) / SCAN)])


@pytest.mark.parametrize(("table", "expected"), [(T, []), (U, ["T(B)"])])
def test_an_index_that_exists_on_the_same_table_makes_another_needless(table, expected):
    reader = replace(demand(scanned(A=1e-4, B=1e-4), wanted("B")), existing=[wanted("A", table)])
    assert chosen(select(reader)) == expected


def test_an_index_that_db2_refuses_is_of_no_use():
    reader = finding(A=1e-4)
    selection = select(reader, entries=[CatalogEntry(T, large_columns=("A",))])
    assert (selection.candidates, selection.paths[reader].cost) == ([], SCAN)


@pytest.mark.parametrize(
    ("facts", "borrows"), [({}, True), ({"is_columnar": True}, False), ({"is_indexable": False}, False)]
)
def test_a_block_borrows_the_index_of_another(facts, borrows):
    borrower = demand(replace(scanned(A=1e-4), **facts))
    selection = select(finding(A=1e-4, B=0.01), borrower)
    assert selection.used_by(borrower) == (selection.candidates if borrows else [])


@pytest.mark.parametrize(("column", "rows"), [("D", 10), ("E", 1000)])
def test_a_block_tries_only_three_indexes_of_others_that_start_alike(column, rows):
    borrower = demand(scanned(A=1e-3, **{column: 0.01}))
    selection = select(*(finding(A=1e-3, **{second: 0.01}) for second in "BCDE"), borrower)
    assert selection.paths[borrower].cost == approx(715 + 8.7 * rows)


def joining(fraction=1):
    """One row of T is joined to one of U. Each index alone leaves a scan, and so saves half."""
    outer, inner = scanned(T, A=1e-6), scanned(U, source=1)
    bounds = {1: Bound(IndexKey("K"), BoundKind.EQUAL)}
    condition = Condition("join", 1e-6, frozenset({0, 1}), bounds, is_join=True)
    inputs = [JoinInput(table, JoinType.INNER, frozenset(), False) for table in (outer, inner)]
    join = JoinGraph(1, frozenset({0, 1}), inputs, [(frozenset({0, 1}), condition)])
    return Demand(QueryBlock(join, [outer, inner], 1, 700, 2_000_700, None), [wanted("A"), wanted("K", U)], fraction)


def test_indexes_that_help_together_get_equal_parts_of_the_saving():
    selection = select(joining(0.6))
    assert (chosen(selection), savings(selection)) == (["T(A)", "U(K)"], [approx(0.3, abs=1e-3)] * 2)


def test_an_index_goes_once_those_that_it_helped_have_gone():
    """Nine tenths of the block are the scan of U, so the index on T matters only beside that on U."""
    legs = [scanned(T, A=1e-6), scanned(U, 9e6, source=1, A=1e-6)]
    block = QueryBlock(UnionAll(10, frozenset({0, 1}), legs), legs, 1, 700, 10_000_700, None)
    reader = Demand(block, [wanted("A"), wanted("A", U)], 0.1)
    selection = select(reader, writes=[write(0.9, table=U)], entries=[widths(T, A=400)])
    assert verdicts(selection) == [Verdict.NEEDLESS, Verdict.SLOWS_WRITES]


ONE_INDEX = 24_000_000  # The size of an index on one column of a million rows: 7 + 8 + 9 bytes for each.


@pytest.mark.parametrize(
    ("sizes", "percentages", "budget", "kept"),
    [
        ((1, 10), (10, 80), 11, "AB"),
        ((1, 10), (10, 80), 10, "B"),
        ((1, 10), (10, 80), 9, "A"),
        ((1, 10), (10, 80), 0, ""),
        ((10, 5, 5), (30, 20, 20), 10, "BC"),
        ((10, 5, 5), (50, 20, 20), 10, "A"),
    ],
)
def test_a_budget_buys_what_saves_most(sizes, percentages, budget, kept):
    readers = [
        finding(DataObject("S", name), percent / 100, size * 1e6, K=1e-7)
        for name, size, percent in zip("ABCDE", sizes, percentages, strict=False)
    ]
    selection = select(*readers, budget=budget * ONE_INDEX)
    assert verdicts(selection) == [
        Verdict.CHOSEN if name in kept else Verdict.OVER_BUDGET for name in "ABCDE"[: len(sizes)]
    ]
    assert chosen(selection) == [f"{name}(K)" for name in kept]
    # One that is left out says what it would have saved.
    assert savings(selection) == approx([percent / 100 for percent in percentages], rel=1e-3)


@pytest.mark.parametrize(("budget", "expected"), [(32e6, ["T(A B)"]), (32e6 - 1, ["T(A)"]), (24e6 - 1, [])])
def test_a_budget_cuts_an_index_back_before_it_gives_it_up(budget, expected):
    assert chosen(select(finding(A=1e-3, B=0.01), budget=budget)) == expected


def test_under_a_budget_statements_share_the_column_that_their_indexes_start_with():
    readers = [finding(fraction=0.3, A=1e-3, **{second: 0.01}) for second in "BC"]
    selection = select(*readers, finding(U, 0.4, A=1e-3), budget=ONE_INDEX)
    assert chosen(selection) == ["T(A)"]


@pytest.mark.parametrize(("writing", "expected"), [(0.1, "T(A)"), (0.3, "U(A)")])
def test_a_budget_weighs_the_saving_after_upkeep(writing, expected):
    selection = select(finding(T, 0.4, A=1e-5), finding(U, 0.3, A=1e-5), writes=[write(writing)], budget=ONE_INDEX)
    assert chosen(selection) == [expected]


@pytest.mark.parametrize(("budget", "lost"), [(0, [0.3, 0.3]), (ONE_INDEX, [0.3])])
def test_what_a_budget_loses_is_divided_among_the_indexes_left_out(budget, lost):
    selection = select(joining(0.6), budget=budget)
    assert [item.saves for item in selection.candidates if not item.index] == approx(lost, abs=1e-3)


def test_what_a_budget_loses_adds_up_over_the_statements():
    selection = select(finding(fraction=0.2, A=1e-5), finding(fraction=0.3, A=1e-5), budget=0)
    assert savings(selection) == [approx(0.5 * (1 - 802 / SCAN))]


def test_an_index_that_is_left_out_has_no_users():
    reader = finding(A=1e-5)
    selection = select(reader, budget=0)
    assert [(item.index, [*item.used_by]) for item in selection.candidates] == [(None, [])]
    assert selection.used_by(reader) == []


def test_an_index_that_is_cut_makes_room_for_borrowing_the_next():
    borrower = demand(scanned(A=1e-3, E=0.01))
    useless = (demand(scanned(), wanted(f"A, {second}")) for second in "BCD")
    owner = finding(A=1e-3, E=0.01)
    selection = select(*useless, owner, replace(borrower, wanted=[wanted("A, F")]))
    assert chosen(selection) == ["T(A E)"]


@pytest.mark.parametrize(("other", "expected"), [(0.3, ["T(A)", "U(K)"]), (0.5, ["V(A)"])])
def test_a_budget_can_buy_two_indexes_that_help_only_together(other, expected):
    """The block is mostly overhead, so that one index of the two does not make it a quarter faster."""
    pair = joining(1)
    pair.block = pair.block._replace(overhead=3e6, present_cost=5e6)
    rival = finding(DataObject("S", "V"), other, 2e6, A=1e-7)
    assert chosen(select(pair, rival, budget=2 * ONE_INDEX)) == expected


@pytest.mark.parametrize(("rival", "expected"), [(0.01, ["T(A B)"]), (0.2, ["T(A)", "U(A)"])])
def test_the_last_of_a_budget_goes_to_one_more_column_or_to_a_small_index(rival, expected):
    """B takes 8 million bytes, and saves 0.8 * 87,000 / 1,000,700, or 7% of the workload."""
    readers = finding(T, 0.8, A=1e-2, B=1e-3), finding(U, rival, 300_000, A=1e-5)
    assert chosen(select(*readers, budget=32e6)) == expected
