"""What a federated plan sends to its sources. It stands apart from the steps, and is free text in part."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from explainer import sql
from explainer.dialects.db2 import expln as names
from explainer.ir import DataObject, Ship
from explainer.read.db2expln.nodes import ExplnNode
from explainer.read.db2expln.operators import named_object
from explainer.read.db2expln.steps import LINE, SectionStep, Verb
from explainer.read.page import Page

_HEADING = re.compile(r"Distributed +Sub(?:statement|query) +#(\d{1,9}):")
_SUBSECTION = re.compile(r"(?:Coordinator +)?Subsection\b.*:")
_SERVER = re.compile(r"Server: *([^\s(]+)")
_STATEMENT = re.compile(r"(?:Subquery +)?SQL +Statement:(.*)")
_AFTER_STATEMENT = re.compile(r"Nicknames? +Referenced:|#[A-Z][a-z]+ |Non-Relational ")
_NICKNAME = re.compile(r"(?:Nicknames? +Referenced: *)?(\S[^=]{0,300}?) +ID *=")


@dataclass
class Substatement:
    server: str | None = None
    statement: list[str] = field(default_factory=list)
    nicknames: list[DataObject] = field(default_factory=list)


def split_substatements(page: Page, indexes: Iterable[int]) -> tuple[list[int], dict[int, Substatement]]:
    """The lines that are steps, and the substatements by their numbers."""
    steps: list[int] = []
    found: dict[int, Substatement] = {}
    current, in_statement = None, False
    for index in indexes:
        line = LINE.match(page.lines[index])
        text = line["text"] if line else ""
        if heading := _HEADING.fullmatch(text):
            current, in_statement = found.setdefault(int(heading[1]), Substatement()), False
        elif not current or (_SUBSECTION.fullmatch(text) and not in_statement):
            current = None
            steps.append(index)
        elif in_statement and not _AFTER_STATEMENT.match(text):
            # A line of SQL can start with the bars of a concatenation.
            current.statement.append(f"|| {text}" if line and "||" in line["bars"] else text)
        elif statement := _STATEMENT.match(text):
            current.statement, in_statement = [statement[1]], True
        else:
            in_statement = False
            if server := _SERVER.match(text):
                current.server = server[1]
            elif nickname := _NICKNAME.match(text):
                current.nicknames.append(named_object(nickname[1], "NICKNM"))
    return steps, found


def ship(step: SectionStep, inputs: list[ExplnNode], substatement: Substatement | None) -> ExplnNode:
    node = ExplnNode.of(names.SHIP, step, *inputs)
    node.described = substatement is not None
    details = substatement or Substatement()
    statement = sql.tidy("\n".join(details.statement)) or None
    node.ship = Ship(details.server, statement, sends=step.verb is Verb.SHIP_CHANGE)
    node.objects = list(details.nicknames)
    return node
