"""Which words a plan shows to be names, and of what."""

import pytest

from explainer.dialects import DB2
from explainer.ir import (
    CatalogEntry,
    DataObject,
    Exchange,
    Field,
    Group,
    Index,
    Join,
    JoinType,
    ObjectKind,
    Partitioning,
    Predicate,
    Role,
    Route,
    Scan,
    Ship,
    Side,
    Sort,
    Stream,
    Union,
    Window,
)
from explainer.ir.objects import ColumnStatistics
from explainer.privacy.names import is_sound, known_names, parts_of, statement_texts
from tests.privacy.plans import key, operator, plan

KEYS = (key("K", "\\X"),)
HASHED = Partitioning(keys=KEYS)
DAMAGED = (Field("SORTKEY", "A = 'open"),)


@pytest.mark.parametrize(("name", "parts"), [("", []), ('S."a.b"', ["S", "a.b"]), ("\\NODE.$VOL", ["NODE", "$VOL"])])
def test_a_name_is_split_at_its_dots(name, parts):
    assert parts_of(name) == parts


@pytest.mark.parametrize(("rewrapped", "text"), [(False, "A -- b\nC"), (True, "A -- b C")])
def test_a_comment_in_rewrapped_text_runs_to_the_end(rewrapped, text):
    assert statement_texts(plan(statement="A -- b\nC", statement_rewrapped=rewrapped)) == [text, ""]


def test_a_plan_may_show_only_its_optimized_statement():
    assert statement_texts(plan(rewritten_statement="A")) == ["", "A"]


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("SORTKEY", "A = 'x'", True),
        ("SORTKEY", "A B C", True),
        ("SORTKEY", "X, B C D", True),  # No character in it can be a quote.
        ("SORTKEY", "Größe in Metern", True),
        ("SORTKEY", "A = 'open", False),
        ("RMTQTXT", "A = `x`", False),
        ("RMTQTXT", "A = \u2018x\u2019", False),
        ("PREFETCH", "A = 'open", True),  # No key is taken from it.
    ],
)
def test_an_operator_is_damaged_if_its_sql_has_lost_a_quote(name, value, expected):
    assert is_sound(operator(fields=(Field(name, value),)), DB2) == expected


def test_objects_give_their_schemas_names_and_aliases():
    index = DataObject("S2", "IX", ObjectKind.INDEX)
    catalog = (
        CatalogEntry(index, index_facts=Index(DataObject("S3", "U"), (key("A"),))),
        CatalogEntry(DataObject("", "V"), columns=(ColumnStatistics("B"),), large_columns=("C",)),
    )
    reads = operator(inputs=(Stream(DataObject("CAT.S", "T", alias="X")),), ship=Ship("SRV"))
    assert known_names(plan(reads, catalog=catalog)) == {
        **dict.fromkeys(["CAT", "S", "S2", "S3"], "schema"),
        **dict.fromkeys("TUV", "table"),
        **dict.fromkeys("ABC", "column"),
        "X": "alias",
        "IX": "index",
        "SRV": "server",
    }


@pytest.mark.parametrize(
    "facts",
    [
        {"inputs": (Stream(1, columns=KEYS),)},
        {"inputs": (Stream(1, partitioning=HASHED),)},
        {"sort": Sort(KEYS)},
        {"group": Group(True, KEYS)},
        {"union": Union(KEYS)},
        {"window": Window(KEYS)},
        {"join": Join(JoinType.INNER, ((), KEYS))},
        {"scan": Scan(KEYS)},
        {"exchange": Exchange(Route.PROCESSES, Side(), Side(), True, True, KEYS)},
        {"exchange": Exchange(Route.PROCESSES, Side(), Side(partitioning=HASHED), False, True)},
    ],
)
def test_key_lists_give_columns_unless_the_operator_is_damaged(facts):
    assert known_names(plan(operator(**facts))) == {"K": "column", "X": "name"}
    assert known_names(plan(operator(**facts, fields=DAMAGED))) == {}


def test_the_order_of_the_result_is_as_sound_as_the_root():
    assert known_names(plan(order_by=(key("K"),))) == {"K": "column"}
    assert known_names(plan(operator(fields=DAMAGED), operator(2), order_by=(key("K"),))) == {}


def test_sound_sql_gives_the_words_that_cannot_be_values():
    names = known_names(plan(statement="SELECT A FROM CAT.S.T X WHERE B = SMITH"))
    assert names == {"CAT": "schema", "S": "schema", "T": "table", "X": "alias", "A": "name", "B": "name"}
    assert known_names(plan(statement="SELECT A FROM S.T X WHERE B = 'open")) == {}


def test_an_operators_sql_gives_names_too():
    fields = (Field("RMTQTXT", "B = 1"), Field("PREFETCH", "D"))
    top = operator(predicates=(Predicate("A = 1", Role.FILTER, ""),), fields=fields, ship=Ship(None, "C = 1"))
    assert known_names(plan(top)) == dict.fromkeys("ABC", "name")


def test_an_index_copy_of_a_column_is_that_column():
    assert known_names(plan(statement="A@ = 1", dialect="neoview")) == {"A": "name"}


def test_a_name_of_two_kinds_keeps_the_first_that_is_known():
    top = operator(inputs=(Stream(DataObject("", "T")),), sort=Sort((key("T", "K"), key("K"))))
    assert known_names(plan(top)) == {"T": "table", "K": "column"}
