"""The typed facts that Neoview's forms give."""

from dataclasses import replace

import pytest

from explainer.ir import OnError, Option, Role, Scan, Shows, Skew
from explainer.output.summary import summary_rows
from explainer.read import read
from explainer.read.neoview.fields import full_key, partitioning
from explainer.sql.expressions import Column
from tests.support.neoview import Op, exchange, join, listing, root, rows, scan, sort, table

both_forms = pytest.mark.parametrize("write", [listing, rows])


def plan_of(text):
    (plan,), errors, _ = read(text)
    assert not errors
    return plan


def described(top, write=listing):
    plan = plan_of(write(root(top)))
    return plan.operators[plan.root - 1]


def texts(keys):
    return [key.text for key in keys]


def test_what_each_form_shows():
    top = root(exchange(scan()))
    assert plan_of(table(top)).shows == Shows.PROCESS_COUNTS
    assert not any(op.described for op in plan_of(table(top)).operators.values())
    assert (
        plan_of(listing(top)).shows
        == plan_of(rows(top)).shows
        == ~(Shows.PLACES | Shows.ACTUAL_ROWS | Shows.STATISTICS)
    )
    assert Shows.PROCESS_COUNTS not in plan_of(table(top).replace("1:8", "#:#")).shows


@both_forms
def test_the_roots_order(write):
    assert plan_of(write(root(scan(), "inverse(T.A)"))).order_by == (("T.A", Column("A", ("T",)), True),)
    assert plan_of(write(root(scan()))).order_by == ()
    assert plan_of(table(root(scan(), "A"))).order_by is None


@both_forms
def test_windows_and_merging_unions(write):
    window = described(Op("sequence", scan(), required_order="B", partition_by="A"), write).window
    assert (texts(window.partition_by), texts(window.order_by)) == (["A"], ["B"])
    union = described(Op("merge_union", scan(), scan("U"), sort_order="ValueIdUnion(T.A, U.A)"), write).union
    assert texts(union.merge_keys) == ["ValueIdUnion(T.A, U.A)"]


@pytest.mark.parametrize("sort_key", ["K, A", "A"])
def test_a_partial_sort_names_its_prefix_once(sort_key):
    facts = described(sort(scan(), sort_key, sort_type="partial", PartialSort_FromChild="K")).sort
    assert (texts(facts.keys), texts(facts.presorted)) == (["K", "A"], ["K"])


def test_a_skew_pair_shares_its_function():
    one, other = (partitioning(f"hash2-{half} partitioned 4 ways on (A)") for half in ("ud", "br"))
    assert (one.skew, other.skew, one.function) == (Skew.SCATTERED, Skew.BROADCAST, other.function)


def test_a_merge_joins_keys_stand_as_printed():
    on = "(T.A = U.X) and (U.Y = cast(T.B)) and (T.C = 5)"
    operator = described(join(scan(), scan("U"), "merge_join", on, other_join_predicates="(T.D < U.D)"))
    assert list(map(texts, operator.join.merge_keys)) == [["T.A", "U.Y"], ["U.X", "cast(T.B)"]]
    assert [predicate.role for predicate in operator.predicates] == [Role.JOIN, Role.JOIN]


@both_forms
def test_scans(write):
    top = scan(
        scan_direction="reverse",
        rows_accessed=2000,
        pushed_down_rpn="(#1:1>=?)",
        key_columns="_SALT_, A",
        executor_predicates="(B = 1)",
        mdam_disjunct="(A = 1)",
        begin_key="(_SALT_ = (\\:_sys_HostVarLoHashPart Hash2Distrib 16)), (A = <min>)",
        end_key="(A = <max>)",
    )
    operator = described(top, write)
    keys = (("_SALT_", Column("_SALT_"), None), ("A", Column("A"), None))
    assert operator.scan == Scan(keys, True, True, rows_accessed=2000, hides_predicates=True, salt_values=16)
    assert [item.role for item in operator.predicates] == [
        Role.FILTER,
        Role.ALTERNATIVE,
        Role.RANGE_START,
        Role.RANGE_END,
    ]
    assert operator.requests == 1


@pytest.mark.parametrize("index", ["CAT.SCH.IX(CAT.SCH.T)", "CAT.SCH.IX"])
def test_an_index_scans_base_table(index):
    (entry,) = plan_of(listing(root(scan(name="index_scan", scan_type=f"subset scan of index {index}")))).catalog
    assert (str(entry.object), str(entry.index_facts.table)) == ("CAT.SCH.IX", "CAT.SCH.T")


def test_guardian_names_and_index_columns():
    keys = described(sort(scan(), "\\SYS.$DATA1.SUB.FILE.A, inverse(indexcol(CAT.SCH.T.B))")).sort.keys
    assert [(key.column.name, key.column.qualifier[-1], key.descending) for key in keys] == [
        ("A", "FILE", False),
        ("B", "T", True),
    ]


@both_forms
@pytest.mark.parametrize("mark", ["*", "***LINES DROPPED***"])
def test_a_cut_field_gives_no_value_and_an_absent_one_is_unknown(write, mark):
    in_order = described(exchange(scan(), merge=f"A, B{mark}"), write)
    assert (in_order.described, in_order.exchange.merges, in_order.exchange.merge_keys) == (False, True, ())
    before = described(exchange(scan(), child_partitioning_function=f"hash2 partitioned 8 ways on (K){mark}"), write)
    assert (before.exchange.merges, before.exchange.producers.partitioning.keys) == (None, ())
    assert described(scan(begin_key="(A = 1)", end_key=f"(A = 1){mark}"), write).predicates == ()


@both_forms
def test_a_cut_statement_cuts_the_root(write):
    plan = plan_of(write(root(scan()), "select a from t where b in (1, 2*").replace("*;", "*"))
    assert (plan.statement[-2:], plan.order_by, plan.operators[2].described) == ("2*", None, False)
    assert Shows.SETTINGS not in plan.shows


@pytest.mark.parametrize(
    "key", ["PartialSort_FromChild", "self_referencing_update", "self_reference_update_protection"]
)
def test_cut_keys_are_restored(key):
    assert full_key(key[:16]) == full_key(key[:23]) == key


def test_a_summary_table_is_read_into_facts_and_drawn_from_them():
    printed = [
        "3    .    4    root                  ol        xd                    5.09E-001",
        "2    .    3    esp_exchange          sm        1:4(h2-ud) (m)        1.00E+003",
        "1    .    2    subset_delete         o r       T (s)                 0.00E+000",
        ".    .    1    file_scan             fs fr     T (m)                 2.88E+006",
    ]
    plan = plan_of("\n".join(printed))
    top = plan.operators[4]
    assert (top.options, top.on_error) == ((Option.LEAN_OLT, Option.DAM_TRANSACTION), OnError.ROLLBACK)
    bare = {id: replace(op, fields=(), rows=op.rows._replace(text="")) for id, op in plan.operators.items()}
    assert list(summary_rows(replace(plan, operators=bare))) == printed


def test_a_listing_gives_the_codes_of_its_table():
    top = root(scan(olt_optimization="used", olt_opt_lean="used", mdam="on"), upd_action_on_error="savepoint")
    cells = [row[37:67].split() for row in summary_rows(plan_of(listing(top)))]
    assert cells == [["s"], ["ol", "T", "(m)"]]
