"""Which pieces of SQL can be data, and when a text's quotes cannot be trusted."""

import pytest

from explainer.dialects import DB2, DIALECTS
from explainer.privacy.pieces import Nature, Piece, pieces_of

NEOVIEW = DIALECTS["neoview"]


def nature(text, dialect=DB2):
    """Of the piece in braces."""
    pieces = pieces_of(text.replace("{", "").replace("}", ""), dialect).all
    return next(piece.nature for piece in pieces if piece.start == text.index("{"))


@pytest.mark.parametrize(
    "end", ["", ", A", ")", ";", " ASC", " desc", " NULLS FIRST", " ORDER BY A", " FETCH FIRST ROW ONLY", " UNION"]
)
@pytest.mark.parametrize("start", ["ORDER BY ", "ORDER BY A, "])
def test_a_whole_item_of_an_order_by_is_a_position(start, end):
    assert nature(f"SELECT A, B FROM T {start}{{2}}{end}") is Nature.SYNTAX


@pytest.mark.parametrize(
    "text",
    [
        "{'x'}",
        "A = {5}",
        "SELECT A, {1} FROM T",
        "SELECT A, B FROM T ORDER BY {0}",
        "SELECT A, B FROM T ORDER BY {3}",
        "SELECT A, B FROM T ORDER BY {1.5}",
        "SELECT A, B FROM T ORDER BY {1} + A",
        "SELECT A, B FROM T ORDER BY A + {1}",
        "SELECT * FROM T ORDER BY {1000}",
        "SELECT A, B FROM T GROUP BY {1}",
        "HASH2DISTRIB {4}",
        "A = %({SMITH})",
    ],
)
def test_any_other_number_or_string_is_a_literal(text):
    assert nature(text) is Nature.LITERAL


@pytest.mark.parametrize(
    "text",
    [
        "SELECT A FROM T ORDER BY {1}",
        "SELECT * FROM T ORDER BY {999}",
        "{(}A)",
        "{\\}NODE.$VOL",
        "{select} A",
        "{UPPER}(A)",
        "A = <{min}>",
        "A = <{max}>",
        "{Q1}.A",
        "FROM T AS {Q1}",
        "A = ?{v1}",
        "A = :{HV00001}",
        "Q1.{$RID$}",
        "A = {X}'FF'",
        "A = {gx}'00FF'",
        "3 {DAYS}",
        "3.5 {DAYS}",
        "'3' {DAYS}",
        "? {DAYS}",
        "[{FIRST} 5]",
        "CURRENT {DATE}",
        "FETCH {FIRST} ROW ONLY",
        "NULLS {LAST}",
        "{DATE} '2020-01-01'",
        "{DATE} ?",
        "{NONE} (A)",
    ],
)
def test_keywords_symbols_and_the_engines_own_names_are_syntax(text):
    assert nature(text) is Nature.SYNTAX


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SELECT A, B FROM T GROUP BY {2}", Nature.SYNTAX),
        ("HASH2DISTRIB {999}", Nature.SYNTAX),
        ("HASH2DISTRIB {1000}", Nature.LITERAL),
        ("{Q1}.A", Nature.NAME),
        ("{SYSKEY} = 1", Nature.SYNTAX),
    ],
)
def test_neoview_has_its_own_positions_counts_and_names(text, expected):
    assert nature(text, NEOVIEW) is expected


@pytest.mark.parametrize(
    "text",
    [
        "{A} = 1",
        '{"a b"} = 1',
        "{UPPER} = 1",
        "{X} = 'FF'",
        "A = {MY_FUNCTION}(B)",
        "A = {T}.B",
        "A = T.{B}",
        "T.{ORDER}",
        "{ORDER}.A",
        "{Q1} = 1",
        "S.{Q1}.A",
        "SELECT A AS {Q1} FROM T",
        "SELECT {YEAR} FROM T",
        "SELECT {MIN}, A FROM T",
        "SELECT A AS {YEAR} FROM T",
        "SELECT 1 FROM T, U WHERE T.A = {U}.B",
        "SELECT 1 FROM CAT.S.T WHERE A = {CAT}.S.T.B",
    ],
)
def test_a_word_where_no_value_can_stand_is_a_name(text):
    assert nature(text) is Nature.NAME


@pytest.mark.parametrize(
    "text",
    [
        "CAST(A AS {INTEGER})",
        "EXTRACT({YEAR} FROM A)",
        "SELECT {USER} FROM T",
        "SELECT {NONE} FROM T",
        "WITH {UR}",
        "SELECT {YEAR} Y FROM T",
    ],
)
def test_a_keyword_that_could_also_name_a_column_is_contextual(text):
    assert nature(text) is Nature.CONTEXTUAL


@pytest.mark.parametrize(
    "text",
    [
        "A = {SMITH}",
        "A LIKE %{SMITH}",
        "A IN (1, {SMITH})",
        "A BETWEEN 1 AND {SMITH}",
        "CASE A WHEN {SMITH} THEN 1 END",
        "A = UPPER({SMITH})",
        "A < {YEAR}",
        "SELECT 1 FROM T WHERE A = {WWW}.SMITH",
    ],
)
def test_a_bare_word_in_a_values_place_is_doubtful(text):
    assert nature(text) is Nature.DOUBTFUL


@pytest.mark.parametrize("text", ["A = {`}x`", "A = {$$x$$}", "A {&} B"])
def test_what_sql_has_no_use_for_is_strange(text):
    assert nature(text) is Nature.STRANGE


def test_xquery_has_no_sound_text_and_its_strings_take_either_quote():
    pieces, is_sound = pieces_of("xquery return a \"b\" 'c' 1 = § /* d */", DB2)
    assert not is_sound
    assert pieces == (
        Piece(Nature.SYNTAX, "xquery", 0),
        Piece(Nature.SYNTAX, "return", 7),
        Piece(Nature.NAME, "a", 14),
        Piece(Nature.LITERAL, '"b"', 16),
        Piece(Nature.LITERAL, "'c'", 20),
        Piece(Nature.LITERAL, "1", 24),
        Piece(Nature.SYNTAX, "=", 26),
        Piece(Nature.STRANGE, "§", 28),
        Piece(Nature.COMMENT, "/* d */", 30),
    )


@pytest.mark.parametrize(
    "text",
    [
        "",
        "A B",
        "SELECT A B, C D FROM T X WHERE A = 'x' AND B = 'it''s'",
        "A = 'x' /* note */ AND B = 1",
        "A = 1 -- see /* this",
        "A = 1 /**/",
        "A LIKE '%20' OR B = 'why?'",
        '"why?" = "a;b"',
        "LIMIT ?",
        "A = 1;",
        "A = ' = '",  # Too short to be the code between two literals.
        "SELECT 1 ONE FROM T",
        '"A"?',
        "F(A) = 'x'",
    ],
)
def test_sound_text(text):
    assert pieces_of(text, DB2).is_sound


@pytest.mark.parametrize(
    "text",
    [
        "A = 'open",
        "A = 'it\\'",
        "A = 'two\nlines'",
        "A = 'x B = '",
        "A = 'xy ='  OR C = 'x = '",
        "A = 'x AND B = y'",
        "A = `x`",
        "A B C",
        "A 'x'",
        "'x' A",
        "A = JOHN SMITH",
        "A = 'x' (B)",
        "A = 1 /* a /* b */",
        "A = 1 /*/* b */",
        "/* fine */ A = 'open",
        "A = %27x%27",
        "A = ?x?",
        "A = 1; B",
        "A = 1 */",
    ],
)
def test_text_whose_quotes_may_be_lost_or_disguised(text):
    assert not pieces_of(text, DB2).is_sound


@pytest.mark.parametrize(("text", "name"), [("year", "YEAR"), ('"year"', "year")])
def test_a_name_is_spelt_as_in_the_catalog(text, name):
    assert pieces_of(text, DB2).all[0].name == name
