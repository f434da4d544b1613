"""The request that asks Db2 to read each table as the plan does."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.sax.saxutils import escape

from explainer.dialects.db2.guidelines import Method, method_of
from explainer.ir import DataObject, Kind, ObjectKind, Operator
from explainer.pins import PinLimits
from explainer.privacy.masking import MASK
from explainer.properties import Analysis
from explainer.sql.keywords import identifier
from explainer.sql.statement import TableRef, read_statement

# Without a star, no name can close the SQL comment or open another.
_ENTITIES = {"'": "&apos;", "*": "&#42;"}
_DEEPEST_INDENT = 30


@dataclass(eq=False, repr=False)
class Request:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: "list[Request]" = field(default_factory=list)


def xml_lines(top: Request, depth: int = 0) -> Iterator[str]:
    pending: list[tuple[Request | str, int]] = [(top, depth)]
    while pending:
        item, depth = pending.pop()
        indent = "  " * min(depth, _DEEPEST_INDENT)
        if isinstance(item, str):
            yield f"{indent}</{item}>"
            continue
        attributes = "".join(f" {name}='{escape(value, _ENTITIES)}'" for name, value in item.attributes.items())
        yield f"{indent}<{item.tag}{attributes}{'>' if item.children else '/>'}"
        if item.children:
            pending.append((item.tag, depth))
            pending.extend((child, depth + 1) for child in reversed(item.children))


_COMBINING = (Method.INDEX_ANDING, Method.XML_INDEX_ANDING)
_TABLES = (ObjectKind.TABLE, ObjectKind.COLUMN_TABLE)


class TableRead(NamedTuple):
    """One use of a table, with all the operators that find its rows."""

    top: Operator
    object: DataObject
    steps: list[Operator]


class AccessRequests:
    def __init__(self, analysis: Analysis, limits: PinLimits, renamed: bool) -> None:
        self._analysis, self._limits, self._renamed = analysis, limits, renamed
        objects = [item for operator in analysis.operators for item in operator.objects]
        self.aliases = {item.alias for item in objects}
        self._column_tables = {
            str(item)
            for item in (*objects, *(entry.object for entry in analysis.plan.catalog))
            if item.kind is ObjectKind.COLUMN_TABLE
        }
        self._written: dict[str, list[TableRef]] = defaultdict(list)
        tables = () if renamed else read_statement(analysis.plan.statement).tables
        self._exposed = Counter(table.alias for table in tables)
        for table in tables:
            self._written[table.name[-1]].append(table)
        self.absorbed: set[int] = set()  # The operators under the top of a read.
        self.reads = {read.top.id: read for read in self._reads()}
        self._uses = Counter(str(self._reference(read)) for read in self.reads.values())

    def _reads(self) -> Iterator[TableRead]:
        analysis = self._analysis
        for operator in analysis.operators:
            if operator.id in self.absorbed:
                continue
            if analysis.semantics[operator.id].reads_row_ids or method_of(operator) in _COMBINING:
                if read := self._read_by_row_ids(operator):
                    self.absorbed.update(step.id for step in read.steps[1:])
                    yield read
                else:
                    self._limits.add("a guideline cannot ask for row ids that come from a join", operator)
            elif operator.kind not in (Kind.FETCH, Kind.WRITE) and len(operator.objects) == 1:
                yield TableRead(operator, operator.objects[0], [operator])

    def _read_by_row_ids(self, top: Operator) -> TableRead | None:
        steps = [self._analysis.operators[position] for position in self._analysis.structure.span(top.id)]
        indexes = [item for step in steps for item in step.objects if item.is_index]
        has_join = any(step.kind is Kind.JOIN for step in steps)
        if not indexes or (has_join and not any(method_of(step) is Method.INDEX_ANDING for step in steps)):
            return None
        # In a star join the fact table's index is the inner input of each semijoin, and so comes last.
        return TableRead(top, indexes[-1 if has_join else 0], steps)

    def _table(self, read: TableRead) -> DataObject | None:
        if not read.object.is_index:
            return read.object
        accesses, reader = self._analysis.accesses, self._analysis.parents.get(read.top.id)
        tables = (accesses[s.id].table for s in read.steps if s.id in accesses and read.object in s.objects)
        fetched = reader.objects if reader and reader.kind is Kind.FETCH else []
        return next(filter(None, (*tables, *fetched)), None)

    def _reference(self, read: TableRead) -> dict[str, str] | None:
        numbered = self._analysis.dialect.numbered_alias
        if numbered and numbered.fullmatch(read.object.alias):
            return {"TABID": read.object.alias}
        # Without a Q number, the statement's own name serves if it can mean only this table.
        table = self._table(read)
        match self._written.get(table.name, []) if table else []:
            case [TableRef(name, alias)] if self._exposed[alias] == 1:
                return {"TABLE": ".".join(map(identifier, name if alias == name[-1] else [alias]))}
        return None

    def request(self, read: TableRead) -> Request | None:
        reference = self._reference(read)
        if reference is None or self._uses[str(reference)] > 1:
            if self._is_stored(read):
                self._limits.add("not pinned, since no Q number identifies this read of the table", read.top)
            return None
        request = self._method(read)
        request.attributes = reference | request.attributes
        return request

    @staticmethod
    def _is_stored(read: TableRead) -> bool:
        return read.top.kind is not Kind.SHIP and (read.object.is_index or read.object.kind in _TABLES)

    def _method(self, read: TableRead) -> Request:
        if not self._is_stored(read):
            return Request(Method.ANY_ACCESS)
        if not read.object.is_index:
            return Request(Method.TABLE_SCAN)
        if str(self._table(read)) in self._column_tables:
            return self._any_access(read, "Db2 refuses an index request for a column-organized table")
        scans = [step for step in read.steps if read.object.alias in (i.alias for i in step.objects if i.is_index)]
        methods = {method_of(step) for step in read.steps}
        if Method.INDEX_ANDING in methods and any(step.kind is Kind.JOIN for step in read.steps):
            self._limits.add("the star join is pinned, but not its semijoins", read.top)
            return Request(Method.INDEX_ANDING, {"STARJOIN": "TRUE"})
        if any(item.alias != read.object.alias for step in read.steps for item in step.objects):
            self._limits.add("the subquery of an index's key is not pinned", read.top)
        if self._analysis.semantics[read.top.id].reads_row_ids and read.top.input_ids[1:]:
            self._limits.add("a guideline cannot name the indexes of index ORing", read.top)
            return Request(Method.INDEX_ORING)
        if Method.INDEX_ANDING in methods:
            return self._index_anding(read, scans)
        if Method.XML_INDEX_ANDING in methods:
            self._limits.add("a guideline cannot name the XML indexes that are combined", read.top)
            return Request(Method.XML_INDEX_ANDING)
        method = method_of(scans[0])
        if method is None:
            return self._any_access(read, "a guideline has no request for this kind of index")
        name = self._index_name(scans[0])
        prefetches = method is Method.INDEX_SCAN and read.top is not scans[0]
        return Request(Method.LIST_PREFETCH if prefetches else method, {"INDEX": name} if name else {})

    def _any_access(self, read: TableRead, reason: str) -> Request:
        self._limits.add(f"the access is not pinned: {reason}", read.top)
        return Request(Method.ANY_ACCESS)

    def _index_anding(self, read: TableRead, scans: list[Operator]) -> Request:
        if any(method_of(scan) is Method.XML_INDEX_SCAN for scan in scans):
            self._limits.add("a guideline cannot name the XML indexes that are combined", read.top)
            return Request(Method.INDEX_ANDING, {"TYPE": "XMLINDEX"})
        names = list(dict.fromkeys(filter(None, map(self._index_name, scans))))
        if names[1:]:
            return Request(Method.INDEX_ANDING, {}, [Request("INDEX", {"IXNAME": name}) for name in names])
        return Request(Method.INDEX_ANDING, {"INDEX": names[0]} if names else {})

    def _index_name(self, scan: Operator) -> str | None:
        name, generated = scan.objects[0].name, self._analysis.dialect.generated_name
        if self._renamed or not name or name.startswith(MASK):
            self._limits.add("Db2 will choose the index, since its real name is hidden", scan)
            return None
        if generated and generated.fullmatch(name):
            self._limits.add("the index has a generated name, which differs in any other database", scan)
        return identifier(name)
