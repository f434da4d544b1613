"""The joins and accesses of a Db2 plan as one OPTGUIDELINES element."""

from typing import NamedTuple

from explainer.dialects.db2.guidelines import Method, method_of
from explainer.errors import UsageError
from explainer.ir import JoinType, Kind, Operator, Stream
from explainer.pins import PinLimits
from explainer.pins.db2.access_requests import AccessRequests, Request
from explainer.pins.db2.from_clauses import FromClauses
from explainer.properties import Analysis

_UNREQUESTED = "a guideline cannot ask for a sort, a temporary table, a grouping method or a table queue"
_LEFT_TO_DB2 = {
    **dict.fromkeys((Kind.SORT, Kind.TEMP, Kind.GROUP, Kind.EXCHANGE), _UNREQUESTED),
    Kind.SHIP: "a guideline cannot say what is pushed down to the source",
}


class Part(NamedTuple):
    """What an operator and all under it offer to a join above."""

    request: Request | None = None
    alias: str = ""  # Of a table in it, which identifies its query block.
    is_derived: bool = False  # It is the result of a query block, and no table or join of tables.


class Guideline:
    """Each query block gets a request of its own, since a join request cannot reach into another."""

    def __init__(self, analysis: Analysis, renamed: bool) -> None:
        self.limits = PinLimits()
        self._analysis = analysis
        self._accesses = AccessRequests(analysis, self.limits, renamed)
        self._clauses = FromClauses(analysis.plan.rewritten_statement)
        self._named = set(self._accesses.aliases)  # Db2 refuses all requests that name the same table.
        self._parts: dict[int, Part] = {}  # An operator takes the parts that it uses. What stays is a request.
        self._finished: list[tuple[int, Request]] = []
        for operator in analysis.bottom_up:
            if operator.id not in self._accesses.absorbed:
                self._parts[operator.id] = self._part(operator)
                if operator.id in analysis.structure.shared:
                    self._finish(operator.id)
                    self._parts[operator.id] = Part(is_derived=True)
                if operator.kind in _LEFT_TO_DB2:
                    self.limits.add(_LEFT_TO_DB2[operator.kind], operator)
        for id in list(self._parts):
            self._finish(id)

    def element(self) -> Request:
        if not self._finished:
            reasons = "; ".join(self.limits.sentences()) or "the plan reads no table"
            raise UsageError(f"no pin: there is no join or access that a guideline can ask for. {reasons}")
        return Request("OPTGUIDELINES", {}, [request for _, request in sorted(self._finished, key=lambda f: f[0])])

    def _finish(self, id: int) -> None:
        request = self._take(id).request
        if request and request.tag != Method.ANY_ACCESS:  # Outside a join, that asks for nothing.
            self._finished.append((self._analysis.structure.span(id).start, request))

    def _take(self, id: int) -> Part:
        """An operator that has no part left has been read before, or closes a recursion."""
        return self._parts.pop(id, Part(is_derived=True))

    def _part(self, operator: Operator) -> Part:
        if read := self._accesses.reads.get(operator.id):
            return Part(self._accesses.request(read), read.object.alias)
        if not operator.input_ids:
            return Part(is_derived=operator.kind is not Kind.SHIP)
        first = operator.input_ids[0]
        alias = self._parts.get(first, Part()).alias
        if operator.kind is Kind.JOIN:
            return self._join(operator) or Part(alias=alias)
        if operator.kind in (Kind.UNION, Kind.WRITE) or (operator.kind is Kind.OTHER and operator.input_ids[1:]):
            return Part(alias=alias, is_derived=True)
        part = self._take(first)  # Any further input is a subquery.
        return part._replace(is_derived=True) if operator.kind is Kind.GROUP else part

    def _join(self, join: Operator) -> Part | None:
        method, ids = method_of(join), join.input_ids[:2]
        if method is None or len(ids) < 2:
            self.limits.add("a guideline has no request for this join", join)
            return None
        parts = [self._parts.get(id, Part(is_derived=True)) for id in ids]
        names = self._derived_names(join, parts)
        derived = [name for name in names or () if name]
        if (
            names is None
            or len(set(derived) - self._named) < len(derived)
            or not all(name or part.request for name, part in zip(names, parts, strict=True))
        ):
            self.limits.add("not pinned, since the text does not name both inputs in one FROM clause", join)
            return None
        self._named.update(derived)
        children = [
            Request(Method.ANY_ACCESS, {"TABID": name}) if name else self._take(id).request
            for name, id in zip(names, ids, strict=True)
        ]
        is_outer = join.join and join.join.type not in (JoinType.INNER, JoinType.UNKNOWN)
        if is_outer and parts[0].alias not in self._clauses:
            self.limits.add("Db2 may refuse this outer or anti-join: the optimized statement is needed to tell", join)
        return Part(Request(method, {}, list(filter(None, children))), names[0] or parts[0].alias)

    def _derived_names(self, join: Operator, parts: list[Part]) -> list[str] | None:
        """For each input, the derived table that stands for it in the join's FROM clause, or "" if it needs none."""
        streams = [stream for stream in join.inputs if isinstance(stream.source, int)]
        names, anchors = [], []
        for part, stream in zip(parts, streams, strict=False):
            by_stream = part.alias not in self._clauses and (part.is_derived or not (part.request or part.alias))
            name = self._qualifier(stream) if by_stream else ""
            if by_stream and not name:
                return None
            names.append(name)
            anchors.append(name or part.alias)
        if not all(anchor in self._clauses for anchor in anchors):
            crosses = any(part.is_derived and not name for part, name in zip(parts, names, strict=True))
            return None if crosses else names
        meeting = self._clauses.meeting(*anchors)
        if meeting is None:
            return None
        return [met if met != anchor else name for met, anchor, name in zip(meeting, anchors, names, strict=True)]

    def _qualifier(self, stream: Stream) -> str:
        """The one Q number that all of a stream's columns have."""
        qualifiers = {".".join(key.column.qualifier) for key in stream.columns if key.column}
        numbered = self._analysis.dialect.numbered_alias
        name = qualifiers.pop() if len(qualifiers) == 1 else ""
        return name if numbered and numbered.fullmatch(name) else ""
