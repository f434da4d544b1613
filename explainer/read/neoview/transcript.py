"""What the commands of a sqlci or trafci session say about the plans between them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from explainer import sql
from explainer.dialects.neoview import MISSING_STATISTICS
from explainer.dialects.statistics_warnings import unmeasured_in
from explainer.ir import Diagnostic, Field, Fields
from explainer.read.ledger import Notice
from explainer.read.page import Page

_PROMPT = re.compile(r"\n *+(?:>>|SQL>)")
_ECHO = re.compile(r" *(?:>>|SQL>|\+>)")
_OUTPUT = re.compile(r" *(?:--- |\*\*\* |LC +RC +OP |-----)")
_WARNING = re.compile(r" *\*\*\* WARNING\[(\d+)\] *(.*)")
_ERROR = re.compile(r" *\*\*\* ERROR(\[\d{1,9}\])?")
_NAME = r'(?:"[^"]*"|\w+)'
_GAP = r"(?>(?:\s|--.*?\n|/\*.*?\*/)+)"
_PREPARE = re.compile(rf"prepare{_GAP}({_NAME}){_GAP}from\b(.*)", re.I | re.S)
_EXPLAIN = re.compile(rf"(?:display_)?explain{_GAP}(?:options\s*'[^']*')?(.*)", re.I | re.S)
_EXPLAIN_FUNCTION = re.compile(r"\bexplain\s*\(\s*null\s*,\s*'(\w+)'", re.I)
_NOT_SQL = re.compile(r"(?:for\s+)?qid\b|procedure\b", re.I)
_SETTING = re.compile(r"(?:cqd|control\s+query\s+default)\s+(\w+|\*)\s*(.*)", re.I | re.S)
_SHAPE = re.compile(r"(?:cqs|control\s+query\s+shape)\s+(.*)", re.I | re.S)
_FOR_QID = re.compile(r"(?:for\s+)?qid\s+(\w+)", re.I)
_QID_NAME = re.compile(r"^[^_]*_\d+_(.+)")
_CHANGES_PLANS = re.compile(
    r"(?:cq[ds]|control|create|alter|drop|obey|update\s+statistics|set\s+(?:schema|catalog))\b", re.I
)
_SCHEMA = re.compile(r"set\s+(schema|catalog)\s+(.*)", re.I | re.S)
_PREPARED = "--- SQL command prepared."
_MOST_SETTINGS = 500


class SessionStatement(NamedTuple):
    text: str | None = None
    warnings: tuple[Diagnostic, ...] = ()
    settings: Fields = ()
    error: Notice | None = None  # How its prepare ended.
    start: int | None = None  # The line number of the command that compiled it.
    era: int = 0  # How many commands that can change a plan came before that one.
    schema: tuple[str, str] = ("", "")  # The last SET CATALOG and SET SCHEMA before it.
    qid: str | None = None  # Where the explain names a run's query id.


class Transcript:
    """Replays the commands. Ask about plans in the order of their lines."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._prompts = [index for index, _ in page.find(_PROMPT)] + [len(page.lines)]
        self._next = 0
        self._prepared: dict[str, SessionStatement] = {}
        self._unanswered = 0  # Echoed prepares whose status line has not come yet.
        self._settings: dict[str, str] = {}
        self._explained: list[SessionStatement] = []
        self._failures: list[Notice] = []
        self._era = 0
        self._schema = ("", "")

    def failed_explains(self) -> list[Notice]:
        """Replays the whole session."""
        self._replay_to(len(self._page.lines))
        return self._failures

    def statement_at(self, index: int, name: str | None) -> SessionStatement:
        """What the command above line `index` explains, or else the statement prepared as `name`."""
        self._replay_to(index)
        return self._explained.pop(0) if self._explained else self._named(name or "")

    def compilation_at(self, index: int, qid: str) -> SessionStatement:
        """The prepare that a query id first seen on this line stands for. Such an id ends in the statement's name."""
        self._replay_to(index)
        name = _QID_NAME.search(qid)
        return self._prepared.get(name[1].upper() if name else "") or SessionStatement(
            era=self._era, schema=self._schema
        )

    def _replay_to(self, index: int) -> None:
        while self._prompts[self._next] < index:
            self._next += 1
            self._replay(self._prompts[self._next - 1], self._prompts[self._next])

    def _error(self, start: int, end: int, what: str) -> Notice | None:
        """The command's first answer, if that is an error. An error's text can quote data, and is left out."""
        for index in range(start, end):
            line = self._page.lines[index]
            if error := _ERROR.match(line):
                return Notice(f"{what} ended in ERROR{error[1] or ''}", self._page.number(index), failed_explain=True)
            if _OUTPUT.match(line) and not _WARNING.match(line):
                break
        return None

    def _note_failure(self, statement: SessionStatement, start: int, end: int) -> None:
        own, earlier = self._error(start, end, "an explain"), statement.error
        if own and earlier:
            own = own._replace(message=f"{own.message}; {earlier.message} on line {earlier.line}")
        if failure := own or earlier:
            self._failures.append(failure)

    def _named(self, name: str) -> SessionStatement:
        return self._prepared.get(name.strip('"').upper(), SessionStatement())

    def _replay(self, start: int, end: int) -> None:
        commands = list(_split(self._echo(start, end)))
        if commands:
            self._explained = []
            self._unanswered = 0
        for command in commands:
            self._era += bool(_CHANGES_PLANS.match(command))
            if prepare := _PREPARE.match(command):
                error = self._error(start, end, "the prepare of the explained statement")
                self._prepared[prepare[1].strip('"').upper()] = self._compiled(prepare[2], start, end)._replace(
                    error=error
                )
                self._unanswered += 1
            elif explain := _EXPLAIN.match(command):
                target = sql.one_line(explain[1])
                by_name = re.fullmatch(_NAME, target) or _NOT_SQL.match(target)
                statement = self._named(target) if by_name else self._compiled(explain[1], start, end)
                self._explained.append(SessionStatement(qid=qid[1]) if (qid := _FOR_QID.match(target)) else statement)
                self._note_failure(self._explained[-1], start, end)
            elif setting := _SETTING.match(command):
                self._set(setting[1].upper(), setting[2].strip("' "))
            elif default := _SCHEMA.match(command):
                name = sql.fingerprint(default[2])
                self._schema = (name, self._schema[1]) if default[1].lower() == "catalog" else (self._schema[0], name)
            elif shape := _SHAPE.match(command):
                forced = shape[1].strip().lower() not in ("cut", "off", "anything")
                self._set("QUERY SHAPE", "forced" if forced else "reset")
            elif function := _EXPLAIN_FUNCTION.search(command):
                self._explained.append(self._named(function[1]))
                self._note_failure(self._explained[-1], start, end)
        self._unanswered -= sum(line.endswith(_PREPARED) for line in self._page.lines[start:end])
        if self._unanswered < 0:
            # Something was prepared without an echo, as by an obey, and it can have taken any name.
            self._prepared.clear()
            self._unanswered = 0

    def _echo(self, start: int, end: int) -> str:
        """The command's lines, without their prompts."""
        lines = []
        closed = False
        for line in self._page.lines[start:end]:
            prompt = _ECHO.match(line)
            if not prompt and (closed or _OUTPUT.match(line)):
                break
            lines.append(line[prompt.end() :] if prompt else line)
            code = sql.code_only(lines[-1]).strip()
            closed = code.endswith(";") or (len(lines) == 1 and (not code or code.startswith("?")))
        return "\n".join(lines)

    def _compiled(self, text: str, start: int, end: int) -> SessionStatement:
        found = ((index, _WARNING.match(self._page.lines[index])) for index in range(start, end))
        warnings = tuple(
            Diagnostic(
                f"WARNING[{match[1]}]",
                sql.tidy(match[2]),
                self._page.number(index),
                match[1] in MISSING_STATISTICS,
                unmeasured_in(sql.tidy(match[2])) if match[1] in MISSING_STATISTICS else (),
            )
            for index, match in found
            if match
        )
        settings = tuple(map(Field._make, self._settings.items()))
        line = self._page.number(start)
        return SessionStatement(
            sql.tidy(text) or None, warnings, settings, start=line, era=self._era, schema=self._schema
        )

    def _set(self, name: str, value: str) -> None:
        if value.lower().startswith("reset"):
            for key in list(self._settings) if name == "*" else [name]:
                self._settings.pop(key, None)
        elif len(self._settings) < _MOST_SETTINGS:
            self._settings[name] = " ".join(value.split())


def _split(text: str) -> Iterator[str]:
    """Each command that has its closing semicolon, from its first word on."""
    start = None
    for token in sql.tokens(text):
        if token[0] == ";" and start is not None:
            yield text[start : token.start()]
            start = None
        elif start is None:
            start = token.start()
