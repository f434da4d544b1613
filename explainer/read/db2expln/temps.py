"""Sorts and temporary tables, which are linked to their readers by id."""

from explainer.dialects.db2 import expln as names
from explainer.dialects.db2 import lookup
from explainer.read.db2expln import operators
from explainer.read.db2expln.nodes import Node
from explainer.read.db2expln.steps import SectionStep, Verb


class Temps:
    def __init__(self, steps: list[SectionStep]) -> None:
        lines = (line for step in steps for line in (step, *step.within()))
        self._last_read = {line.name: line.position for line in lines if line.verb is Verb.READ_TEMP}
        self._by_id: dict[str, Node] = {}
        self._unread: dict[Node, None] = {}  # In the order they were filled.

    @staticmethod
    def make(step: SectionStep, below: Node) -> Node:
        return operators.sort(step, below) if step.verb is Verb.SORT else Node.of(names.TEMP, step, below)

    def fill(self, step: SectionStep, node: Node) -> None:
        self._by_id[step.name] = node
        if self._last_read.get(step.name, -1) < step.position:  # Else it holds rows for a later step.
            self._unread[node] = None

    def read(self, step: SectionStep) -> Node:
        if step.name not in self._by_id:
            raise step.refusal("no step before this one fills its temporary table")
        temp = self._by_id[step.name]
        self._unread.pop(temp, None)
        if step.says("Temporary Index Scan"):
            # The sort only builds the index, and Db2 draws the two as one.
            temp.name, temp.sort = names.TEMP, None
        return Node.of(names.TABLE_SCAN, step, temp)

    def row_ids(self, step: SectionStep, after: int = 0) -> list[Node]:
        """The sorts that a list of row ids is made from. No id links them: they are the last that were filled."""
        sorts: list[Node] = []
        while self._unread and (not sorts or step.verb is Verb.INDEX_ORING):
            last = next(reversed(self._unread))
            if not last.sort or last.line < after or (sorts and not lookup(last.inputs[0].name).reads_index):
                break
            sorts.append(self._unread.popitem()[0])
        return sorts[::-1]
