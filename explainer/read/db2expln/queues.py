"""Subsections, where they run, and the table queues between them."""

import re

from explainer.dialects.db2 import expln as names
from explainer.ir import Location
from explainer.read.db2expln.nodes import ExplnNode
from explainer.read.db2expln.operators import listed_keys
from explainer.read.db2expln.steps import SectionStep, Verb

_PLAIN_ATTRIBUTES = (Verb.NOTE, Verb.KEY_COUNT, Verb.PREDICATES)
_PLAIN_WORDS = {"Access", "Insert", "Into", "Asynchronous", "Synchronous", "Local", "Table", "Queue"}


class Queues:
    """A queue's two ends are linked by its id, and either can come first."""

    def __init__(self) -> None:
        self._senders: dict[str, tuple[SectionStep, ExplnNode, int | None]] = {}
        self._readers: dict[str, tuple[SectionStep, ExplnNode]] = {}

    def send(self, step: SectionStep, below: ExplnNode, agents: int | None) -> None:
        if step.name in self._senders:
            raise step.refusal("a second step inserts into this table queue")
        self._senders[step.name] = (step, below, agents)

    def read(self, step: SectionStep) -> ExplnNode:
        return self._readers.setdefault(step.name, (step, ExplnNode.of(names.QUEUE, step)))[1]

    def link(self) -> None:
        for id, (step, _, _) in self._senders.items():
            if id not in self._readers:
                raise step.refusal("no step reads this table queue")
        for id, (reader, node) in self._readers.items():
            if id not in self._senders:
                raise reader.refusal("no step inserts into this table queue")
            sender, below, node.agents = self._senders[id]
            node.inputs = [below]
            node.merges = _merges(sender, reader)
            node.merge_keys = listed_keys(reader) if node.merges else ()
            node.name = _letters(sender, "M" if node.merges else "") + names.QUEUE


def _merges(sender: SectionStep, reader: SectionStep) -> bool | None:
    """A line or a word that we do not know could be another spelling of the merge."""
    if reader.says("Output Sorted"):
        return True
    if not _PLAIN_WORDS.issuperset(f"{sender.head} {reader.head}".split()):
        return None
    is_plain = all(line.verb in _PLAIN_ATTRIBUTES for line in reader.scope) and not reader.first(Verb.KEY_COUNT)
    return False if is_plain or reader.says("Output Not Sorted") else None


def _letters(sender: SectionStep, merge: str) -> str:
    if "Local" in sender.head:
        return names.LOCAL_QUEUE_LETTER + merge
    return merge + next((letter for start, letter in names.QUEUE_LETTERS.items() if sender.says(start)), "")


def place(distribute: SectionStep) -> Location | None:
    if distribute.says("Directed to Coordinator"):
        return Location.COORDINATOR
    if distribute.says("Directed"):
        return Location.ONE
    nodes = next((line.text for line in distribute.within() if line.text.startswith("Nodes")), None)
    if nodes and distribute.says("Broadcast"):
        return Location.ONE if re.fullmatch(r"Nodes ?= ?\d+", nodes) else Location.MANY
    return Location.MANY if distribute.says("Broadcast") else None
