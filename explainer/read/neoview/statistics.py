"""The reports of GET STATISTICS."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from explainer.errors import ReadError
from explainer.read.figures import whole_number
from explainer.read.page import Page

_QID = re.compile(r"\n *+Qid +(\S+)(?=\n)")
_END = re.compile(r" *(?:--- SQL|\*\*\* |>>|SQL>)")
_LABEL = re.compile(
    r" *(Execute Start Time|Execute End Time|State|SQL Error Code|Source String|SQL Source Length)(?: +(.*))?"
)
_FINISHED = ("CLOSE", "DEALLOCATED", "CLOSE_TABLES", "INITIAL", "")
_COUNT = re.compile(r"\d{1,3}(?:,\d{3}){0,6}|\d{1,20}|\?")
_ID = re.compile(r"\d{1,9}|\.")
_NAME = re.compile(r"[^\d\s-]")
_ID_COLUMNS = 6
_SCRATCH_COLUMNS = 6
_MOST_TOUCHING = 2


class ExecutorNode(NamedTuple):
    """A row of the DEFAULT view. Its figures are sums over all instances."""

    id: int
    parent: int | None
    inputs: tuple[int, ...]
    operator: int | None  # The explain's number.
    name: str
    instances: int | None
    cpu_microseconds: int | None
    rows: int | None
    table: str


class TableRows(NamedTuple):
    table: str
    rows: int | None


class Scratch(NamedTuple):
    node: int  # The executor's id.
    name: str
    spilled: bool


@dataclass(slots=True)
class Statistics:
    index: int
    line: int
    qid: str
    head: dict[str, str] = field(default_factory=dict)
    nodes: list[ExecutorNode] = field(default_factory=list)
    tables: list[TableRows] = field(default_factory=list)
    scratch: list[Scratch] = field(default_factory=list)
    damage: ReadError | None = None

    @property
    def source(self) -> str:
        return self.head.get("Source String", "")

    @property
    def source_is_cut(self) -> bool:
        # Blank lines and indents are no longer counted here, so only a long text can be known to be cut.
        return (whole_number(self.head.get("SQL Source Length")) or 0) > max(len(self.source), 254)

    @property
    def is_finished(self) -> bool:
        """The counts of a run that is going on, or failed, are too low."""
        ended = self.head.get("Execute End Time") != "-1" and self.head.get("State", "") in _FINISHED
        return ended and not self.head.get("SQL Error Code", "").startswith("-")


def read_statistics(page: Page) -> Iterator[Statistics]:
    starts = [(index, match[1]) for index, match in page.find(_QID)]
    for (start, qid), (limit, _) in zip(starts, [*starts[1:], (len(page.lines), "")], strict=False):
        report = Statistics(start, page.number(start), qid)
        body = _read_head(page, report, limit)
        end = next((index for index in range(body, limit) if _END.match(page.lines[index])), limit)
        try:
            _read_views(report, [line.split() for line in page.lines[body:end]], end < len(page.lines))
        except (ValueError, IndexError):
            report.damage = page.error(start, "incomplete statistics: this report is cut, or its lines are wrapped")
        yield report


def _read_head(page: Page, report: Statistics, limit: int) -> int:
    """Returns the line after the statement."""
    for index in range(report.index + 1, limit):
        line = page.lines[index]
        label = _LABEL.fullmatch(line)
        if "Source String" in report.head and not (label and label[1] == "SQL Source Length"):
            report.head["Source String"] += f"\n{line}"
        elif label:
            report.head[label[1]] = label[2] or ""
            if label[1] == "SQL Source Length":
                return index + 1
        elif _END.match(line):
            return index
    return limit


def _read_views(report: Statistics, lines: list[list[str]], is_closed: bool) -> None:
    """Raises ValueError or IndexError for a view that is not whole."""
    headings = [index for index, words in enumerate(lines) if _is_heading(words)]
    for start, end in zip(headings, [*headings[1:], len(lines)], strict=False):
        heading, body = lines[start], lines[start + 1 : end]
        rows = [words for words in body if any(character.isdigit() for word in words for character in word)]
        if "ExId" in heading:
            report.nodes = _nodes(heading, rows)
        elif "TDBName" in heading:
            report.scratch = list(_scratch(rows, [heading, *body[: len(body) - len(rows)]]))
        else:
            report.tables = list(_tables(heading, body))
        # A last line may have lost digits, unless a name follows its figures.
        if not is_closed and end == len(lines) and not (report.nodes and report.nodes[-1].table):
            raise ValueError


def _is_heading(words: list[str]) -> bool:
    return "ExId" in words or words[:2] in (["Id", "TDBName"], ["Id", "DOP"], ["Table", "Name"])


def _count(word: str) -> int | None:
    if not _COUNT.fullmatch(word):
        raise ValueError
    return whole_number(word)


def _nodes(heading: list[str], rows: list[list[str]]) -> list[ExecutorNode]:
    names = [name.removesuffix("Id") or "Id" for name in heading[:_ID_COLUMNS]]
    nodes = []
    for words in rows:
        if not all(map(_ID.fullmatch, words[:2])):
            continue  # Details on a line of their own.
        ids = {name: None if word == "." else int(word) for name, word in zip(names, words, strict=False)}
        figures = words[_ID_COLUMNS + 1 :]
        instances = _count(figures.pop(0)) if "DOP" in heading else None
        _, cpu, _, actual, *details = figures
        inputs = tuple(id for name in ("LC", "RC") if (id := ids.get(name)))
        table = " ".join(details).partition("|")[0]
        table = table if _NAME.match(table) else ""
        node = (ids.get("Id") or 0, ids.get("Pa"), inputs, ids.get("Ex") or None, words[_ID_COLUMNS])
        nodes.append(ExecutorNode(*node, instances, _count(cpu), _count(actual), table))
    known = {node.id for node in nodes}
    if not nodes or not all(known.issuperset(node.inputs) for node in nodes):
        raise ValueError
    return nodes


def _tables(heading: list[str], body: list[list[str]]) -> Iterator[TableRows]:
    if heading[0] == "Table":  # The older layout: a name, the estimates, the actual figures.
        for name, estimates, actual in zip(body, body[1:], body[2:], strict=False):
            if _NAME.match(name[0]) and estimates[0][0].isdigit():
                yield TableRows(" ".join(name), _count(actual[1]))
    elif "ActRowsUsed" in heading:
        figures = len(heading) - 1
        yield from (TableRows(" ".join(words[figures:]), _count(words[5])) for words in body)
    else:
        for name, counts in zip(body[1::2], body[2::2], strict=True):
            yield TableRows(" ".join(name[2:]), _count(counts[3]))


def _scratch(rows: list[list[str]], headings: list[list[str]]) -> Iterator[Scratch]:
    """Only the first and the last cells are read, since those between can touch."""
    entries: list[list[str]] = []
    for words in rows:
        if words[1:] and _NAME.match(words[1]) and words[1].startswith("EX"):
            entries.append([])
        entries[-1] += words
    for words in entries:
        files, _, _, written, _, _ = words[-_SCRATCH_COLUMNS:]
        if len(words) < sum(map(len, headings)) - _MOST_TOUCHING:
            raise ValueError
        yield Scratch(int(words[0]), words[1], bool(_count(files) or _count(written)))
