"""A section's lines as nested steps."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum, auto

from lark import Token, Tree, UnexpectedInput

from explainer.errors import ReadError
from explainer.parsers import Builder, Parser
from explainer.read.db2expln.frame import OPERATOR_ID
from explainer.read.page import Page

LINE = re.compile(rf" *{OPERATOR_ID}(?P<bars>[| ]*)(?P<text>.*)")
_MORE_NODES = re.compile(r"[\d, ]+")  # The rest of a long list of nodes.
_END = "\x03"
_DESCENDING = {"(Ascending)": False, "(Descending)": True}


class Verb(StrEnum):
    """The names that the grammar gives to lines."""

    UNKNOWN = auto()
    TABLE = auto()
    READ_TEMP = auto()
    READ_QUEUE = auto()
    READ_STREAM = auto()
    SHIP_QUERY = auto()
    CONSTRUCTOR = auto()
    SORT = auto()
    TEMP = auto()
    SEND = auto()
    SHIP_CHANGE = auto()
    WRITE = auto()
    AGGREGATION = auto()
    DISTINCT = auto()
    FILTER = auto()
    RESULT = auto()
    JOIN = auto()
    ZIGZAG = auto()
    UNION = auto()
    INDEX_ANDING = auto()
    INDEX_ORING = auto()
    LIST_PREFETCH = auto()
    COORDINATOR = auto()
    SUBSECTION = auto()
    DISTRIBUTE = auto()
    SUBAGENTS = auto()
    STREAM = auto()
    SCOPE = auto()
    SUBQUERY = auto()
    PREDICATES = auto()
    HASH_TABLE = auto()
    COMPLETION = auto()
    INDEX_SCAN = auto()
    RELATION_SCAN = auto()
    PREDICATE_COUNT = auto()
    KEY_COUNT = auto()
    KEY = auto()
    NOTE = auto()


@dataclass(eq=False)
class SectionStep:
    verb: Verb
    position: int  # Among the section's steps.
    head: str  # The words that made it known.
    name: str = ""  # Of an object or a column, or the id of a temp or a queue.
    number: int = 0
    descending: bool | None = None
    scope: list["SectionStep"] = field(default_factory=list)
    text: str = ""  # Can hold a key's value, so it must not reach the plan.
    line: int = 0
    operator_id: int | None = None

    def first(self, verb: Verb) -> "SectionStep | None":
        return next((step for step in self.scope if step.verb is verb), None)

    def says(self, *starts: str) -> "SectionStep | None":
        return next((step for step in self.scope if step.text.startswith(starts)), None)

    def within(self) -> Iterator["SectionStep"]:
        """Every line of its scope, at any depth."""
        pending = self.scope[::-1]
        while pending:
            yield (step := pending.pop())
            pending += step.scope[::-1]

    def refusal(self, reason: str) -> ReadError:
        return ReadError(f"incomplete plan: {reason}; if no line is missing, use db2exfmt for this plan", self.line)


class _Steps(Builder):
    def steps(self, steps: list[SectionStep]) -> list[SectionStep]:
        return steps

    def step(self, parts: list[Tree[Token] | SectionStep]) -> SectionStep:
        line, *scope = parts
        assert isinstance(line, Tree)
        head, *values = (token for token in line.children if isinstance(token, Token))
        step = SectionStep(Verb(line.data), (head.line or 1) - 1, head.strip())
        step.scope = [below for below in scope if isinstance(below, SectionStep)]
        for value in values:
            match value.type:
                case "NUMBER":
                    step.number = int(value)
                case "DIRECTION":
                    step.descending = _DESCENDING.get(value.strip())
                case "LINK":
                    step.name = value.removeprefix("ID").strip("= ")
                case _:
                    step.name = str(value)
        return step


_PARSER = Parser("db2expln", _Steps(), "steps")


def read_steps(page: Page, indexes: Iterable[int]) -> list[SectionStep]:
    lines = [(index, match) for index in indexes if (match := LINE.match(page.lines[index])) and match["text"]]
    lines = [line for line in lines if "|" in line[1]["bars"] or not _MORE_NODES.fullmatch(line[1]["text"])]
    texts = [" ".join(match["text"].split()) for _, match in lines]
    depths: list[int] = []
    marked = []
    for (_, match), text in zip(lines, texts, strict=True):
        depth, before = match["bars"].count("|"), len(depths)
        while depths and depths[-1] >= depth:
            depths.pop()
        marked.append(f"{_END * (before - len(depths))}{text}\n")
        depths.append(depth)
    try:
        section = SectionStep(Verb.SCOPE, 0, "", scope=_PARSER.parse("".join(marked) + _END * len(depths)))
    except UnexpectedInput as error:
        index = lines[min(max(error.line, 1), len(lines)) - 1][0]
        raise page.error(index, "damaged plan: this db2expln step is cut off or was edited") from None
    for step in section.within():
        index, match = lines[step.position]
        step.text, step.line = texts[step.position], page.number(index)
        step.operator_id = int(match["id"]) if match["id"] else None
        above = texts[step.position - 1] if step.position else ""
        if step.verb is Verb.UNKNOWN and not match["bars"] and above[:1].isdigit() and above.count("'") % 2:
            # The rest of the value would be taken for a step, and shown.
            raise page.error(index, "damaged plan: a key's value runs over into this line")
    if lines and "|" in lines[0][1]["bars"]:
        raise section.scope[0].refusal("the step that this line belongs to is missing")
    return section.scope
