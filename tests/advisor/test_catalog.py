"""A fix is fitted to its table: what exists is not advised again, nor what Db2 would refuse."""

from dataclasses import replace

import pytest

from explainer.advisor.catalog import Obstacle, fits_as_well, fitted, is_met_by, serving_both
from explainer.ir import Catalog, CatalogEntry, DataObject, Index, Key, ObjectKind
from explainer.ir.actions import CollectStatistics, Knob, Reorganize, Replicate, Set, Wear
from explainer.ir.objects import ColumnDefinition, ColumnStatistics, Replica
from tests.support.indexes import T, existing, keys, named, parts, wanted

OLD = DataObject("S", "OLD", ObjectKind.INDEX)


def fit(fix, *indexes, **table):
    return fitted(fix, Catalog([CatalogEntry(fix.table)._replace(**table), *indexes]))


def strings(**lengths):
    return tuple(ColumnDefinition(name, "CHAR", length, nullable=False) for name, length in lengths.items())


def test_a_fix_that_nothing_hinders_is_unchanged():
    fixes = [wanted("A"), CollectStatistics(T), Set(Knob.ROW_LOCKS, table=T), Replicate(T, None, "", False, True)]
    assert [fit(fix) for fix in fixes] == fixes


def test_a_volatile_table_gets_no_runstats():
    assert fit(CollectStatistics(T), volatile=True).reason.startswith("S.T is VOLATILE")


@pytest.mark.parametrize(
    ("by_plan", "in_catalog", "has_groups"), [(False, 0, False), (False, 2, True), (True, 0, True)]
)
def test_runstats_knows_of_column_groups_that_exist(by_plan, in_catalog, has_groups):
    assert fit(CollectStatistics(T, has_groups=by_plan), column_groups=in_catalog).has_groups is has_groups


@pytest.mark.parametrize(
    ("is_deferred", "beside", "ending"),
    [
        (True, None, ": it is REFRESH DEFERRED, so a connection uses it only after SET CURRENT REFRESH AGE ANY"),
        (False, DataObject("S", "FACT"), "pending state, or is not in the partition group of S.FACT"),
        (False, None, "pending state, or is in another partition group"),
    ],
)
def test_a_replica_that_exists_gets_the_likely_reason_why_it_is_not_used(is_deferred, beside, ending):
    found = fit(Replicate(T, beside, "", False, True), replicas=(Replica(DataObject("S", "R"), is_deferred),))
    assert found.exists
    assert found.reason.startswith("S.T has the replica S.R,")
    assert found.reason.endswith(ending)


@pytest.mark.parametrize(
    ("index", "present", "is_met"),
    [
        (wanted("A"), "A B", True),
        (wanted("B"), "A B", False),
        (wanted("A B"), "B A", True),
        (wanted("A, B"), "B A", False),
        (wanted("A, B"), "A", False),
        (wanted("A, B"), "A- B", True),
        (wanted("A, B-"), "A B", True),
        (wanted("A, B"), "A +B", False),
        (wanted("A", covered="B"), "A +B", True),
        (wanted("A", covered="B"), "A B", True),
        (wanted("A", covered="B"), "A C", False),
        (wanted("UPPER(A)"), 'UPPER("A")', True),
        (wanted("UPPER(A)"), "LOWER(A)", False),
        (wanted("UPPER(A)"), "A", False),
        (wanted("A"), "UPPER(A)", False),
    ],
)
def test_an_index_meets_a_wish_if_it_starts_with_its_keys_and_holds_its_columns(index, present, is_met):
    assert is_met_by(index, Index(T, keys(present))) is is_met


def test_spaces_in_an_expression_do_not_count():
    assert is_met_by(wanted("UPPER(A)"), Index(T, (Key("UPPER( A )"),)))


@pytest.mark.parametrize(
    ("present", "facts", "is_met"),
    [
        ("A B-", {}, True),
        ("A B-", {"forward_only": True}, True),
        ("A- B", {}, True),
        ("A- B", {"forward_only": True}, False),
        ("A B", {}, False),
        ("A B-", {"is_random": True}, False),
    ],
)
def test_an_order_is_given_forwards_or_by_a_reverse_scan(present, facts, is_met):
    assert is_met_by(wanted("A, B-", order="A B-"), Index(T, keys(present), **facts)) is is_met


@pytest.mark.parametrize(
    ("facts", "start"),
    [
        ({}, "the index S.OLD has these columns already, and the plan"),
        ({"is_key": True, "unique": True}, "a key of S.T has"),
        ({"is_key": True}, "a dimension of S.T has"),
        (
            {"is_random": True},
            "the index S.OLD has these columns already, in RANDOM order, which serves only equalities,",
        ),
    ],
)
def test_an_index_that_exists_is_named(facts, start):
    found = fit(wanted("A"), existing("A", **facts))
    assert found.exists
    assert found.reason.startswith(start)


def test_the_catalogs_columns_count_where_the_plan_is_older():
    index = existing("A", redefined=keys("B"))
    assert [isinstance(fit(wanted(column), index), Obstacle) for column in "AB"] == [False, True]


@pytest.mark.parametrize(
    ("index", "counts", "facts", "seems_to_exist"),
    [
        ("A", (10, 500), {"first_key_values": 10}, True),
        ("A", (9, 500), {"first_key_values": 9}, False),
        ("B", (10, 500), {"first_key_values": 10}, False),
        ("A", (10, 10), {"first_key_values": 10}, False),
        ("A, B", (10, 500), {"first_key_values": 10}, False),
        ("A", (10, 500), {}, False),
        ("A", (10, 500), {"first_key_values": 10, "columns": keys("Z")}, False),
        # Of 1,000 rows: a unique index with a value for nine in ten could be on any unique column.
        ("A", (899, 500), {"first_key_values": 899, "unique": True}, True),
        ("A", (900, 500), {"first_key_values": 900, "unique": True}, False),
        ("A", (900, 500), {"first_key_values": 900}, True),
    ],
)
def test_an_index_without_named_columns_is_known_by_its_first_keys_cardinality(index, counts, facts, seems_to_exist):
    columns = tuple(map(ColumnStatistics, "AB", counts))
    found = fit(wanted(index), CatalogEntry(OLD, index_facts=Index(T, **facts)), rows=1000, columns=columns)
    assert (isinstance(found, Obstacle) and found.exists) is seems_to_exist


@pytest.mark.parametrize(("clustering", "said"), [(None, ""), (0.8, ""), (0.79, ", whose clustering is 79%,")])
def test_poor_clustering_is_named_as_the_likely_cause(clustering, said):
    index = existing("", first_key_values=50, clustering=clustering)
    assert fit(wanted("A"), index, columns=(ColumnStatistics("A", 50),)).reason.startswith(
        f"the index S.OLD{said} seems"
    )


@pytest.mark.parametrize(
    ("present", "index", "columns"), [("B", "A B, C", "B A C"), ("A B", "B A, C", "A B C"), ("A-", "A-, B", "A- B")]
)
def test_an_index_that_starts_alike_is_widened_and_keeps_its_order(present, index, columns):
    found = fit(wanted(index), existing(present, unique=False))
    assert (named(found), found.widens) == (columns, OLD)


@pytest.mark.parametrize(
    "index",
    [
        existing("A", unique=True),
        existing("A", unique=None),
        existing("A", unique=False, is_clustering=True),
        existing("A", unique=False, is_random=True),
        existing("A", unique=False, is_key=True),
        existing("C", unique=False),
        existing("A-", unique=False),
        existing("A UPPER(C)", unique=False),
        existing("", unique=False),
    ],
)
def test_an_index_with_another_job_or_other_keys_is_not_widened(index):
    assert fit(wanted("A, B"), index) == wanted("A, B")


def test_a_widened_index_may_need_the_larger_page_that_the_new_one_needs_anyway():
    found = fit(wanted("A, B"), existing("A", unique=False), definitions=strings(A=1000, B=1000))
    assert (found.widens, found.page_size_needed) == (OLD, 8192)


@pytest.mark.parametrize(
    ("one", "other", "both"),
    [
        ("A", "A, B", "A, B"),
        ("A B C", "B", "B, A C"),
        ("A B, C", "B, A, C D", "B, A, C, D"),
        ("A B", "A C", None),
        ("A, B", "A, C", None),
    ],
)
def test_one_order_of_keys_serves_two_indexes(one, other, both):
    expected = both and parts(both)
    assert serving_both(parts(one), parts(other)) == serving_both(parts(other), parts(one)) == expected


def test_an_index_has_at_most_64_columns():
    allowed, refused = (wanted(" ".join(f"C{number}" for number in range(count))) for count in (64, 65))
    assert fit(allowed) == allowed
    assert fit(refused) == Obstacle("the index would have 65 columns, and Db2 allows 64")


@pytest.mark.parametrize(
    ("key", "reason"),
    [
        ("DOC", "no index can hold DOC,"),
        ("UPPER(DOC)", "no index can hold an expression over DOC,"),
        ("LONG", "no index can hold LONG,"),
        ("LENGTH(LONG)", None),
    ],
)
def test_no_key_is_a_lob_or_a_long_string(key, reason):
    definitions = (ColumnDefinition("DOC", "CLOB"), ColumnDefinition("LONG", "VARCHAR", 9000))
    found = fit(wanted(key), definitions=definitions, large_columns=("DOC", "LONG"))
    assert found.reason.startswith(reason) if reason else found == wanted(key)


@pytest.mark.parametrize(("page", "limit", "kilobytes"), [(4096, 1024, 4), (None, 8192, 32)])
def test_a_key_takes_at_most_a_quarter_of_a_page(page, limit, kilobytes):
    index = wanted("A, UPPER(B)")
    allowed, refused = (fit(index, definitions=strings(A=limit - 9, B=b), index_page_size=page) for b in (9, 10))
    assert allowed.parts == index.parts
    assert refused == Obstacle(
        f"an index on A, UPPER(B) would have a key of {limit + 1:,} bytes, and pages of {kilobytes} KB allow {limit:,}"
    )


@pytest.mark.parametrize(
    ("length", "page", "needed"), [(1024, None, None), (1025, None, 8192), (2048, None, 8192), (2049, 16384, None)]
)
def test_a_long_key_says_which_page_it_needs_unless_the_page_is_known(length, page, needed):
    assert fit(wanted("A"), definitions=strings(A=length), index_page_size=page).page_size_needed == needed


@pytest.mark.parametrize(
    ("index", "narrower", "fits"),
    [("A", [], True), ("A B", [], False), ("A B", ["A"], False), ("A B", ["A", "B"], True), ("A C", ["C"], False)],
)
def test_a_wider_index_must_not_need_a_larger_page(index, narrower, fits):
    table = CatalogEntry(T, definitions=strings(A=100, B=1500, C=8192))
    assert fits_as_well(wanted(index), table, *map(wanted, narrower)) is fits


BY_OLD, OVERFLOWS = Reorganize(T, Wear.DISORDER, OLD), Reorganize(T, Wear.OVERFLOWS)
BY_COLUMN = T._replace(kind=ObjectKind.COLUMN_TABLE)


@pytest.mark.parametrize(
    ("fix", "indexes", "table", "reason"),
    [
        (Reorganize(DataObject("SESSION", "T"), Wear.DELETED_ENTRIES), [], {}, "SESSION.T is a temporary table"),
        (OVERFLOWS, [], {"object": BY_COLUMN}, "S.T is organized by column"),
        (BY_OLD, [], {"clustered_by_blocks": True}, "S.T is clustered by blocks"),
        (BY_OLD, [existing("B", "C", is_clustering=True)], {}, "S.T already has the clustering index S.C"),
    ],
)
def test_a_reorg_that_db2_would_refuse_is_not_advised(fix, indexes, table, reason):
    found = fit(fix, *indexes, **table)
    assert found.reason.startswith(reason)
    assert not found.exists


@pytest.mark.parametrize(
    ("fix", "indexes", "table", "offline_because"),
    [
        (BY_OLD, [existing("A", is_clustering=True), existing("B", "OTHER")], {}, ""),
        (OVERFLOWS, [existing("A", is_clustering=True)], {"data_partitions": 1}, ""),
        (Reorganize(T, Wear.DELETED_ENTRIES), [], {"object": BY_COLUMN, "appends": True}, ""),
        (Reorganize(DataObject("SYSIBM", "T"), Wear.OVERFLOWS), [], {}, "is in the catalog"),
        (OVERFLOWS, [], {"clustered_by_blocks": True}, "is clustered by blocks"),
        (OVERFLOWS, [], {"data_partitions": 2}, "is partitioned by range"),
        (OVERFLOWS, [], {"object": T._replace(range_partitioned=True)}, "is partitioned by range"),
        (OVERFLOWS, [], {"appends": True}, "is in append mode"),
        (OVERFLOWS, [existing("A UPPER(B)")], {}, "has an index on an expression"),
    ],
)
def test_a_reorg_is_offline_where_db2_has_none_in_place(fix, indexes, table, offline_because):
    assert fit(fix, *indexes, **table) == replace(fix, offline_because=offline_because)
