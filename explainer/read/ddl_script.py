"""Cut a CLP script into its statements, whatever its terminator."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from explainer.errors import ReadError

CUT_OFF = "the file is cut off in this statement"

_REMARK = r"(?:(?!/\*|\*/).)*"
_NESTED_COMMENT = rf"/\*{_REMARK}(?:/\*{_REMARK}\*/{_REMARK}){{1,50}}\*/"
_SHELL_COMMAND = r"(?m:^)[ \t]*![ \t]*(?!(?i:CREATE|ALTER|DROP)\s)[\w/.][^\n]*"
# A name may hold $, # and @, but each of them also serves as a terminator.
_TOKEN = re.compile(
    rf"(?P<comment>--[^\n]*|{_NESTED_COMMENT}|/\*.*?\*/|{_SHELL_COMMAND})"
    r"""|(?P<literal>'[^']*')|"[^"\n]*"|(?P<unclosed>['"]|/\*)"""
    r"|\.?\w+(?:[.$#@]+\w+)*|(?P<mark>[^\s\w'\"(),;.*:=<>+-])(?P=mark)?|\S",
    re.S,
)
_DIRECTIVE = re.compile(r"--#SET\s+TERMINATOR\s+(\S+)", re.I)
_DEFINITION = r"CREATE\s+(?:TABLE|(?:UNIQUE\s+)?INDEX)\s"
# These words are part of no other statement, so they start one even where a terminator is missing.
_SURE_START = re.compile(
    r"(?:CREATE(?=\s+\w)|ALTER\s+TABLE|(?:DROP|RENAME)\s+(?:TABLE|INDEX)|SET\s+(?:CURRENT\s+)?SCHEMA(?=\s*[=\"'\w])"
    r"|COMMENT\s+ON|GRANT(?!\s+OPTION)|COMMIT\s+WORK|CONNECT\s+(?:TO|RESET))\b",
    re.I,
)
_FIRST_WORDS = frozenset(
    """ALTER BEGIN CALL COMMENT COMMIT CONNECT CREATE DECLARE DELETE DISCONNECT DROP ECHO EXPORT GRANT IMPORT INSERT
    LOAD MERGE QUIT REFRESH RENAME REORG REVOKE ROLLBACK RUNSTATS SELECT SET TERMINATE TRUNCATE UPDATE VALUES
    WITH""".split()  # noqa: SIM905
)
_ROUTINE = re.compile(
    r"(?:CREATE (?:OR REPLACE )?(?:PROCEDURE|FUNCTION|TRIGGER|METHOD|PACKAGE)|ALTER MODULE|(?:\w+ : )?BEGIN)\b", re.I
)
_BEFORE_A_COLUMN = (",", "=", "<", ">", "AND", "BY", "OR", "SELECT", "SET", "WHERE")
_SWALLOWED = re.compile(rf"\n\s*{_DEFINITION}", re.I)
_QUOTES_SQL = ("CALL", "COMMENT", "EXECUTE", "INSERT", "UPDATE", "VALUES")


class ScriptStatement(NamedTuple):
    start: int
    text: str  # Its tokens, with one blank for whatever stood between two.
    is_ended: bool


class _Token(NamedTuple):
    start: int
    text: str
    word: str  # In capitals.
    is_terminator: bool = False  # One other than the semicolon, which also stands inside routines.
    starts_statement: bool = False


def error_at(cause: str, text: str, offset: int) -> ReadError:
    return ReadError(cause, text.count("\n", 0, offset) + 1)


def statements(text: str) -> Iterator[ScriptStatement]:
    """A routine comes whole, with the statements of its body. Raises ReadError."""
    tokens, own = _tokens(text), list[_Token]()
    blocks, brackets, is_routine = 0, 0, False
    for at, token in enumerate(tokens):
        is_end = token.is_terminator or (token.text == ";" and blocks <= 0)
        may_start = own and token.starts_statement and blocks <= 0 and not brackets
        if own and (is_end or (may_start and not _goes_on(own, token, text))):
            yield _statement(own, is_ended=True)
            own, blocks, brackets = [], 0, 0
        if is_end:
            continue
        if not own:
            is_routine = bool(_ROUTINE.match(" ".join(item.word for item in tokens[at : at + 4])))
        own.append(token)
        brackets += {"(": 1, ")": -1}.get(token.text, 0)
        if is_routine:
            blocks += _nesting(tokens, at) if not brackets else 0
        elif token.text[0] == "'" and own[0].word not in _QUOTES_SQL and _SWALLOWED.search(token.text):
            raise error_at("a quote in this line is not closed before the next statement", text, token.start)
        if brackets and token.starts_statement and re.compile(_DEFINITION, re.I).match(text, token.start):
            raise error_at("the brackets of this statement do not match", text, own[0].start)
    if own:
        lacks_columns = own[0].word == "CREATE" and len(own) > 1 and own[1].word == "TABLE" and len(own) < 6
        if blocks > 0 or brackets or lacks_columns:
            raise error_at(CUT_OFF, text, own[0].start)
        yield _statement(own, is_ended=False)


def _goes_on(own: list[_Token], token: _Token, text: str) -> bool:
    """Whether words that would start a statement are a part of this one."""
    match own[0].word:
        case "UPDATE" | "MERGE":
            return token.word == "SET"
        case "GRANT" | "REVOKE":
            return len(own) == 1 or own[-1].text == ","
        case "ECHO":
            return "\n" not in text[own[-1].start : token.start]
    return False


def _statement(tokens: list[_Token], is_ended: bool) -> ScriptStatement:
    parts, end = [], tokens[0].start
    for token in tokens:
        parts.append(token.text if token.start == end else f" {token.text}")
        end = token.start + len(token.text)
    return ScriptStatement(tokens[0].start, "".join(parts), is_ended)


def _nesting(tokens: list[_Token], at: int) -> int:
    """How a word changes the depth of a routine's blocks and CASEs."""
    before = tokens[at - 1].word if at else ""
    after = tokens[at + 1].word if at + 1 < len(tokens) else ""
    match tokens[at].word:
        case "BEGIN" | "END" if before in _BEFORE_A_COLUMN:
            return 0
        case "END" if before == "AS":
            return 0
        case "BEGIN":
            return 1
        case "CASE" if before != "END":
            return 1
        # A loop's last statement has a semicolon. Without one, END FOR READ ONLY ends a CASE.
        case "END" if after != "REPEAT" and not (before == ";" and after in ("IF", "WHILE", "LOOP", "FOR")):
            return -1
    return 0


def _tokens(text: str) -> list[_Token]:
    """Without comments, and with the terminators marked."""
    tokens, marks, declared = list[_Token](), list[int](), ""
    for match in _TOKEN.finditer(text):
        start, token = match.start(), match[0]
        if match["unclosed"]:
            cause = "a comment" if token == "/*" else "a quote"
            raise error_at(f"the file is cut off, or {cause} in this line is never closed", text, start)
        if match["comment"]:
            declared = directive[1] if (directive := _DIRECTIVE.match(token)) else declared
            continue
        # A slash at the end of a line may divide, so it is judged below, by what follows.
        is_declared = token == declared and token not in (";", "/") and _ends_line(text, match.end())
        if match["mark"]:
            marks.append(len(tokens))
        tokens.append(_Token(start, token, token.upper(), is_declared, bool(_SURE_START.match(text, start))))
    # db2look -td and db2 -td leave no directive, so a terminator shows by what follows it.
    last = len(tokens) - 1
    terminators = {tokens[at].text for at in marks if at == last or tokens[at + 1].starts_statement}
    for at in marks:
        mark = tokens[at]
        if mark.text in terminators and (
            at == last
            or tokens[at + 1].starts_statement
            or (tokens[at + 1].word in _FIRST_WORDS and _ends_line(text, mark.start + len(mark.text)))
        ):
            tokens[at] = mark._replace(is_terminator=True)
    return tokens


def _ends_line(text: str, offset: int) -> bool:
    return bool(re.compile(r"[ \t]*(?:--|\n|\Z)").match(text, offset))
