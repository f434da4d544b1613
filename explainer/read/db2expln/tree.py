"""Steps to a tree. A step takes its inputs from a stack of streams, and puts its own rows there."""

from collections.abc import Iterator, Mapping

from explainer.dialects.db2 import expln as names
from explainer.dialects.db2 import lookup
from explainer.dialects.vocabulary import UNKNOWN_OPERATOR
from explainer.ir import CatalogEntry, Kind, Location
from explainer.read.db2expln import operators
from explainer.read.db2expln.nodes import ExplnNode
from explainer.read.db2expln.queues import Queues, place
from explainer.read.db2expln.scopes import (
    Streams,
    combined,
    nested_work,
    reads_rows,
    take,
    take_any,
    top,
    unless_listed,
    without_attributes,
)
from explainer.read.db2expln.steps import SectionStep, Verb
from explainer.read.db2expln.substatements import Substatement, ship

# Yields the scopes that must run before it goes on, so that nothing recurses.
_Work = Iterator["_Work"]
_NO_OPERATORS = (Verb.NOTE, Verb.COMPLETION, Verb.PREDICATE_COUNT)


class Tree:
    def __init__(self, steps: list[SectionStep], substatements: Mapping[int, Substatement]) -> None:
        self.catalog: dict[str, CatalogEntry] = {}
        self.places: dict[int, Location | None] = {}
        self._substatements = substatements
        self._queues, self._temps = Queues(), _Temps(steps)
        self._named: dict[int, ExplnNode] = {}
        self._made: dict[ExplnNode, SectionStep] = {}
        self._subsections: set[int] = set()
        self._distributed: list[SectionStep] = []
        self._subsection = 0
        self._agents: int | None = None
        self._ends: Streams = []
        # Consumers that are printed inside a scan. They take the rows of every join that ends with that scan.
        self._nested: list[SectionStep] = []
        streams: Streams = []
        work = [self._end_subsection(streams), self._run(steps, streams)]
        while work:
            if (scope := next(work[-1], None)) is None:
                work.pop()
            else:
                work.append(scope)
        self.root = self._finish(steps[-1])

    def _run(self, steps: list[SectionStep], streams: Streams) -> _Work:
        for step in steps:
            if self._nested:
                yield self._run_nested(streams)
            yield self._step(step, streams)

    def _run_nested(self, streams: Streams) -> _Work:
        while self._nested:
            nested, self._nested = self._nested, []
            yield self._run(nested, streams)

    def _end_subsection(self, streams: Streams) -> _Work:
        yield self._run_nested(streams)
        self._ends += streams
        streams.clear()

    def _step(self, step: SectionStep, streams: Streams) -> _Work:
        inner: Streams = []
        match step.verb:
            case verb if verb in _NO_OPERATORS:
                return
            case Verb.COORDINATOR | Verb.SUBSECTION:
                yield self._end_subsection(streams)
                self._subsection = step.number
                self._subsections.add(step.number)
                yield self._run(step.scope, streams)
            case Verb.DISTRIBUTE:
                self.places |= {0: Location.COORDINATOR, step.number: place(step)}
                self._distributed.append(step)
            case Verb.SCOPE | Verb.SUBAGENTS | Verb.HASH_TABLE:
                self._agents = int(step.head.split()[2]) if step.verb is Verb.SUBAGENTS else self._agents
                yield self._run(without_attributes(step), streams)
            case Verb.PREDICATES:
                yield self._predicates(step, top(step, streams))
            case Verb.STREAM:
                yield self._run(without_attributes(step), inner)
                yield self._run_nested(inner)
                self._named.update((step.number, node) for node in inner)
            case Verb.SEND:
                self._queues.send(step, take(step, streams), self._agents)
            case Verb.SORT | Verb.TEMP:
                self._temps.fill(step, self._note(self._temps.make(step, take(step, streams)), step))
            case Verb.INDEX_ORING if any(line.first(Verb.INDEX_SCAN) for line in step.scope):
                yield self._run(without_attributes(step), inner)
                yield self._run_nested(inner)
                legs = self._temps.row_ids(step, after=step.line) + inner
                streams.append(self._note(ExplnNode.of(names.ROW_ID_SCAN, step, *legs), step))
            case Verb.LIST_PREFETCH | Verb.INDEX_ORING:
                if row_ids := self._temps.row_ids(step) or unless_listed(step, streams):
                    streams.append(self._note(ExplnNode.of(names.ROW_ID_SCAN, step, *row_ids), step))
                yield self._run(without_attributes(step), streams)
            case Verb.UNKNOWN if not reads_rows(step):
                streams.append(node := self._note(combined(step, streams, []), step))
                yield self._attributes(step, node)
            case Verb.JOIN | Verb.ZIGZAG | Verb.UNION | Verb.INDEX_ANDING | Verb.UNKNOWN | Verb.SUBQUERY:
                yield self._run(without_attributes(step), inner)
                streams.append(self._note(combined(step, streams, inner), step))
            case _:
                streams.append(node := self._note(self._operator(step, streams), step))
                yield self._attributes(step, node)

    def _attributes(self, step: SectionStep, node: ExplnNode) -> _Work:
        for line in nested_work(step):
            if line.verb is Verb.PREDICATES:
                yield self._predicates(line, node)
            elif reads_rows(line):
                yield self._subquery(line, node)
            else:
                self._nested.append(line)

    def _operator(self, step: SectionStep, streams: Streams) -> ExplnNode:
        match step.verb:
            case Verb.TABLE:
                row_ids = take_any(streams) if operators.reads_by_row_id(step) else []
                node = operators.table_access(step, row_ids, self.catalog)
                for scan in node.inputs if not row_ids else ():
                    self._note(scan, step)
                return node
            case Verb.READ_TEMP:
                return self._temps.read(step)
            case Verb.READ_QUEUE:
                return self._queues.read(step)
            case Verb.READ_STREAM if step.number in self._named:
                return self._named[step.number]
            case Verb.CONSTRUCTOR:
                return ExplnNode.of(names.CONSTRUCTOR, step)
            case Verb.SHIP_QUERY | Verb.SHIP_CHANGE:
                inputs = take_any(streams) if step.verb is Verb.SHIP_CHANGE else []
                return ship(step, inputs, self._substatements.get(step.number))
            case Verb.WRITE:
                node = ExplnNode.of(names.WRITES[step.head[:6]], step, *take_any(streams))
                node.objects = [operators.table_of(step)]
                return node
            case Verb.AGGREGATION | Verb.DISTINCT:
                return operators.group(step, take(step, streams))
            case Verb.FILTER | Verb.RESULT:
                return ExplnNode.of(
                    names.FILTER if step.verb is Verb.FILTER else names.RESULT, step, take(step, streams)
                )
        raise step.refusal("the step that this line belongs to is missing")

    def _predicates(self, step: SectionStep, node: ExplnNode) -> _Work:
        owner = node.inputs[0] if "Index" in step.head and node.kind is Kind.FETCH and node.inputs else node
        if owner.scan and step.first(Verb.PREDICATE_COUNT):
            owner.scan = owner.scan._replace(hides_predicates=True)
        consumers = []
        for line in step.scope:
            if reads_rows(line):
                yield self._subquery(line, owner)
            elif line.verb not in _NO_OPERATORS:
                consumers.append(line)
        self._nested += consumers

    def _subquery(self, step: SectionStep, reader: ExplnNode) -> _Work:
        waiting, self._nested = self._nested, []
        inner: Streams = []
        yield self._run(without_attributes(step) if step.verb is Verb.SUBQUERY else [step], inner)
        yield self._run_nested(inner)
        reader.inputs += inner
        self._nested = waiting

    def _note(self, node: ExplnNode, step: SectionStep) -> ExplnNode:
        if self._made.setdefault(node, step) is step:
            node.subsection = self._subsection
        return node

    def _finish(self, last: SectionStep) -> ExplnNode:
        self._queues.link()
        for step in self._distributed:
            if step.number not in self._subsections:
                raise step.refusal("this subsection is missing")
        if not self._ends:
            raise last.refusal("no step returns or changes rows")
        root = next((node for node in self._ends if node.kind is Kind.ROOT), self._ends[-1])
        if root.kind is not Kind.ROOT:
            if not (
                root.kind is Kind.WRITE or (root.ship and root.ship.sends) or lookup(root.name) is UNKNOWN_OPERATOR
            ):
                raise self._made[root].refusal("no step reads the output of this one")
            root = ExplnNode(names.RESULT, root.line, [root])  # A change prints no step for it.
        reached = set(root.walk())
        for node, step in self._made.items():
            if node not in reached or (node.kind is Kind.ROOT and node is not root):
                raise step.refusal("no step reads the output of this one")
            if node.kind is Kind.UNION and len(node.inputs) < 2:
                raise step.refusal("this union lacks an input")
        return root


class _Temps:
    """Sorts and temporary tables, which are linked to their readers by id."""

    def __init__(self, steps: list[SectionStep]) -> None:
        lines = (line for step in steps for line in (step, *step.within()))
        self._last_read = {line.name: line.position for line in lines if line.verb is Verb.READ_TEMP}
        self._by_id: dict[str, ExplnNode] = {}
        self._unread: dict[ExplnNode, None] = {}  # In the order they were filled.

    @staticmethod
    def make(step: SectionStep, below: ExplnNode) -> ExplnNode:
        return operators.sort(step, below) if step.verb is Verb.SORT else ExplnNode.of(names.TEMP, step, below)

    def fill(self, step: SectionStep, node: ExplnNode) -> None:
        self._by_id[step.name] = node
        if self._last_read.get(step.name, -1) < step.position:  # Else it holds rows for a later step.
            self._unread[node] = None

    def read(self, step: SectionStep) -> ExplnNode:
        if step.name not in self._by_id:
            raise step.refusal("no step before this one fills its temporary table")
        temp = self._by_id[step.name]
        self._unread.pop(temp, None)
        if step.says("Temporary Index Scan"):
            # The sort only builds the index, and Db2 draws the two as one.
            temp.name, temp.sort = names.TEMP, None
        return ExplnNode.of(names.TABLE_SCAN, step, temp)

    def row_ids(self, step: SectionStep, after: int = 0) -> list[ExplnNode]:
        """The sorts that a list of row ids is made from. No id links them: they are the last that were filled."""
        sorts: list[ExplnNode] = []
        while self._unread and (not sorts or step.verb is Verb.INDEX_ORING):
            last = next(reversed(self._unread))
            if not last.sort or last.line < after or (sorts and not lookup(last.inputs[0].name).reads_index):
                break
            sorts.append(self._unread.popitem()[0])
        return sorts[::-1]
