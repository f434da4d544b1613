import pytest

import explainer
from explainer.errors import ReadError
from explainer.ir import Kind, Scheme
from explainer.read import read
from explainer.read.neoview.fields import node_map, partitioning
from explainer.read.neoview.table import exchange_sides
from tests.support.helpers import failures, plan_of, sample, structure, verdicts
from tests.support.neoview import WIDTHS, Op, exchange, listing, root, rows, scan, sort, table

SMALL = table(root(scan()), None)
PREPARED = ">>prepare q from select 1;\n--- SQL command prepared.\n"
UNMERGED = root(exchange(sort(scan())), "A")


def test_listing_and_rows_give_the_same_facts():
    one, other = (plan_of(sample(f"neoview-join.{form}.explain")) for form in ("listing", "rows"))
    assert structure(one) == structure(other)
    for id, operator in one.operators.items():
        twin = other.operators[id]
        assert (operator.sort, operator.group, operator.exchange, operator.predicates) == (
            twin.sort,
            twin.group,
            twin.exchange,
            twin.predicates,
        )
    gather = one.operators[6].exchange
    assert (gather.producers.processes, gather.consumers.processes, gather.node_map.size) == (8, 1, 8)


@pytest.mark.parametrize(
    ("session", "statement"),
    [
        (">>prepare Q from select 1;\n>>prepare r from select 2;\n>>explain options 'f' q;", "select 1"),
        (
            ">>prepare q from select 1;\n>>prepare q from\n+>select ';' -- x;\n+>from t;\n>>explain options 'f' q;",
            "select ';' -- x;\nfrom t",
        ),
        ("SQL>prepare q from select 1; display_explain options 'f' q;", "select 1"),
        (">>-- it's next\n>>explain options 'f'\n+>select 3;\n>>", "select 3"),
        (">>prepare q from select 1;\n>>explain options 'f' for qid MXID1;", None),
        (">>explain options 'f' select 1;\n>>execute other;", None),
        (">>prepare q -- first\n+>from select 1;\n>>explain options 'f' q /* again */;", "select 1"),
        ("```>>prepare q from select 1;\n>>explain options 'f' q;", "select 1"),
        ("{code:sql}>>prepare q from select 1;\n>>explain options 'f' q;", "select 1"),
        (">>explain options 'f' never_prepared;", None),
        (f"{PREPARED}>>obey next.sql;\n--- SQL command prepared.\n>>explain options 'f' q;", None),
        (f"{PREPARED}>>obey next.sql;\n--- SQL operation complete.\n>>explain options 'f' q;", "select 1"),
        (f"{PREPARED}>>obey next.sql;\n{PREPARED.replace(' q ', ' r ')}>>explain options 'f' q;", "select 1"),
    ],
)
def test_a_tables_statement_comes_from_its_command(session, statement):
    assert plan_of(f"{session}\n\n{SMALL}").statement == statement


def test_a_command_serves_one_plan():
    assert [plan.statement for plan in explainer.parse(table(root(scan())) + SMALL)] == [
        "select * from t",
        None,
    ]


def test_settings_are_followed():
    session = ">>cqd A 'ON';\n>>control query default B '2';\n>>cqd a reset;\n>>control query shape sort(cut);\n"
    assert dict(plan_of(session + table(root(scan()))).context) == {
        "setting B": "2",
        "setting QUERY SHAPE": "forced",
    }


@pytest.mark.parametrize(
    ("description", "consumers", "producers", "merges"),
    [
        ("1:4(hash2)", 1, 4, False),
        ("4(rep-b):1 (m)", 4, 1, True),
        ("4(hash2):4(hash2) (m", 4, 4, True),
        ("16(hash2):4(hash2) (", 16, 4, True),
        ("16(hash2):4(hash2)", 16, 4, False),
        ("16(hash2):16(hash2)", 16, 16, None),
        ("512(hash2):512(hash2", 512, 512, None),
        ("#:#(hash2)", None, None, False),
        ("*(***):4(range)", None, 4, False),
        ("", None, None, None),
    ],
)
def test_an_exchanges_description(description, consumers, producers, merges):
    top, bottom, marked = exchange_sides(description)
    assert (top.processes, bottom.processes, marked) == (consumers, producers, merges)


@pytest.mark.parametrize(
    ("text", "scheme", "tag", "ways", "keys"),
    [
        ("hash2 partitioned 4 ways on (T.A, f(T.B, ')'))", Scheme.HASHED, "hash2", 4, ["T.A", "f(T.B, ')')"]),
        ("hash2 partitioned 4 ways on (randomNum)", Scheme.RANDOM, "hash2", 4, []),
        ("hash1 partitioned 4 (8) ways on (A)", Scheme.HASHED, "hash1", 4, ["A"]),
        ("hash2-ud partitioned 4 ways on (A) skewed", Scheme.HASHED, "h2-ud", 4, ["A"]),
        ("hash partitioned 2 ways on (A)", Scheme.HASHED, "hash", 2, ["A"]),
        ("hash# partitioned # ways on (A)", Scheme.UNKNOWN, "hash#", None, ["A"]),
        ("range partitioned 2 ways on (A) with boundaries(c(<min>) ;c(5)", Scheme.RANGED, "range", 2, ["A"]),
        ("round robin partitioned", Scheme.RANDOM, "round", None, []),
        ("round robin partitioned 4 (4) ways on (SYSKEY)", Scheme.RANDOM, "round", 4, []),
        ("broadcast 4 times", Scheme.BROADCAST, "rep-b", 4, []),
        ("replicate via broadcast", Scheme.BROADCAST, "rep-b", None, []),
        (
            "grouped 4 to 72,PAPA with 72 PA(s), replicate no broadcast 4 times",
            Scheme.REPLICATED,
            "rep-n",
            4,
            [],
        ),
        *(
            (f"{preamble}, PAPA with 4 PA(s), broadcast 4 times", Scheme.BROADCAST, "rep-b", 4, [])
            for preamble in ("no grouping", "subpartitioned", "horizontally sliced", "repartitioned")
        ),
        ("exactly 1 partition", Scheme.SINGLE, "", 1, []),
        ("logphys partitioned(grouping, log=exactly 1 partition)", Scheme.UNKNOWN, "logph", None, []),
        ("by the moon", Scheme.UNKNOWN, "by th", None, []),
    ],
)
def test_partitioning_functions(text, scheme, tag, ways, keys):
    found = partitioning(text)
    assert (found.scheme, found.tag, found.ways, [key.text for key in found.keys]) == (
        scheme,
        tag,
        ways,
        keys,
    )


@pytest.mark.parametrize(
    ("text", "size", "pinned"),
    [("(\\NSK:-1:-1)", 2, 0), ("(-1(4 times))", 4, 0), ("(\\A:3-0:1, \\B:1)", 6, 5), ("somewhere", None, 0)],
)
def test_node_maps(text, size, pinned):
    assert (node_map(text).size, len(node_map(text).pinned)) == (size, pinned)


def test_values_wrap_even_inside_a_token():
    column = "CAT.SCH." + "LONG_NAME" * 7
    plan = plan_of(listing(root(sort(scan(), f"{column}, inverse({column}2)"))))
    assert [(key.text, key.descending) for key in plan.operators[2].sort.keys] == [
        (column, False),
        (f"{column}2", True),
    ]


def test_older_keys_aliases_and_indexes():
    leaf = Op("trafodion_index_scan", table="X (CAT.SCH.T)", scan_type="subset scan of index CAT.SCH.IX(CAT.SCH.T)")
    plan = plan_of(listing(root(Op("esp_exchange", leaf, top_degree_parallelism=1, bottom_degree_parallelism=4))))
    assert plan.operators[2].exchange.producers.processes == 4
    assert [(str(item), item.alias) for item in plan.operators[1].objects] == [("CAT.SCH.IX", "X")]


def test_unknown_operators_and_fields_are_kept():
    operator = plan_of(listing(root(Op("teleport", scan(), warp_factor="9")))).operators[2]
    assert (operator.kind, dict(operator.fields)["warp_factor"]) == (Kind.OTHER, "9")


def test_masked_figures_are_unknown():
    plan = plan_of(listing(UNMERGED).replace("1,000", "  ###").replace("..... 8", "... ###"))
    assert (plan.operators[3].rows, plan.operators[3].exchange.producers.processes) == ((None, "###"), None)
    assert [finding.level for finding in explainer.check(plan)] == ["note"]


def test_what_is_cut_off_is_unknown():
    dropped = listing(UNMERGED).replace("(K)\n", "(K)\n***LINES DROPPED***\n")
    merged = root(exchange(sort(scan()), merge="A"), "A")
    narrow = rows(merged, widths={**WIDTHS, "DESCRIPTION": 75})
    for text in (dropped, narrow):
        assert {verdict[:2] for verdict in verdicts(text)} == {
            ("note", "missing-merge"),
            ("note", "doubtful-text"),
        }


def test_a_key_inside_the_statement_is_no_field():
    assert plan_of(rows(root(scan()), "select ' order_by: A ' from t")).order_by == ()


def test_the_explain_function_with_chosen_columns():
    chosen = {name: WIDTHS[name] for name in ("SEQ_NUM", "OPERATOR", "LEFT_CHILD_SEQ_NUM", "RIGHT_CHILD_SEQ_NUM")}
    text = rows(UNMERGED, widths=chosen).replace("explain options 'm' s1", "select * from table(explain(null, 'Q'))")
    plan = plan_of(f">>prepare q from select * from t order by a;\n{text}")
    assert (len(plan.operators), plan.statement) == (4, "select * from t order by a")
    assert failures(text) == []


def test_rows_of_two_plans_are_told_apart():
    lines = rows(UNMERGED).splitlines()
    twins = [line.replace("S1", "S2") for line in lines[5:9]]
    assert len(explainer.parse("\n".join(lines[:9] + twins))) == 2


def test_a_plan_without_its_heading_is_read_but_a_stray_row_is_not():
    bare = "".join(table(UNMERGED, None).splitlines(keepends=True)[3:7])
    assert len(explainer.parse(bare + bare + bare.splitlines()[0])) == 2
    plans, errors, _ = read(bare + "\n".join(bare.splitlines()[:3]))
    assert (len(plans), len(errors)) == (1, 1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (".    .    1 ", ".    .    2 ", "line 5: incomplete plan: two operators have the number 2"),
        ("1    .    2 ", "7    .    2 ", "line 4: incomplete plan: root 2 reads operator 7"),
        ("root", "sort", "no root above sort 2"),
        (".    .    1 ", "2    .    1 ", "no root operator"),
        ("T                     1.00E+003", "T                     1.00E+0", "last row is cut off"),
        (".    .    1   ", ".    .    ****", "above 9999"),
    ],
)
def test_a_damaged_table_is_refused(old, new, message):
    with pytest.raises(ReadError, match=message):
        explainer.parse(SMALL.replace(old, new))


def test_a_cycle_is_refused():
    with pytest.raises(ReadError, match="is read twice"):
        explainer.parse(table(UNMERGED).replace(".    .    1 ", "3    .    1 "))


def test_run_time_statistics_are_no_tail_of_a_table():
    statistics = "LC RC Id PaId TDBName Rows\n1 . 2 . EX_ROOT 4\n. . 1 2 EX_SCAN 4\n--- SQL operation complete.\n"
    assert len(explainer.parse(SMALL + statistics)) == 1
