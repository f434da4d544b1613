"""The plan as a tree: parents, subtrees and traversal orders."""

from functools import cached_property

from explainer.ir import Kind, Operator, Plan, Stream

MANY_LEGS = 3  # From this many, similar legs of a union are reported together.


class Structure:
    """The links that every property follows. Mappings are keyed by operator id."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.root = plan.operators[plan.root]
        self.operators: list[Operator] = []  # Depth first, left first.
        self.bottom_up: list[Operator] = []  # Each after all its inputs but the one that closes a cycle.
        self.parents: dict[int, Operator] = {}  # The first reader, so that following them ends at the root.
        self.shared: set[int] = set()  # Those with a second reader.
        self._spans: dict[int, range] = {}
        path: list[tuple[Operator, int]] = []
        for visit in plan.walk():
            self._close(path, visit.depth)
            if visit.repeat:
                self.shared.add(visit.operator.id)
                continue
            if visit.parent:
                self.parents[visit.operator.id] = visit.parent
            path.append((visit.operator, len(self.operators)))
            self.operators.append(visit.operator)
        self._close(path, 0)
        self.outputs: dict[int, Stream] = {
            stream.source: stream
            for operator in self.bottom_up
            for stream in operator.inputs
            if isinstance(stream.source, int)
        }

    def _close(self, path: list[tuple[Operator, int]], depth: int) -> None:
        while len(path) > depth:
            operator, start = path.pop()
            self.bottom_up.append(operator)
            self._spans[operator.id] = range(start, len(self.operators))

    def inputs(self, operator: Operator) -> list[Operator]:
        return [self.plan.operators[id] for id in operator.input_ids]

    def span(self, id: int) -> range:
        """The positions in `operators` of this one and of all that lie under it."""
        return self._spans[id]

    def is_under(self, id: int, top: int) -> bool:
        return self._spans[id].start in self._spans[top]

    @cached_property
    def leaves(self) -> dict[int, Operator]:
        """For each operator, where the chain of first inputs under it ends or forks."""
        ends: dict[int, Operator] = {}
        for operator in self.bottom_up:
            forks = operator.kind in (Kind.JOIN, Kind.UNION)
            is_end = forks or bool(operator.objects) or not operator.input_ids
            ends[operator.id] = operator if is_end else ends.get(operator.input_ids[0], operator)
        return ends

    @cached_property
    def unions(self) -> dict[int, int]:
        """For each operator under a union, the nearest one. A union of unions counts as one."""
        found: dict[int, int] = {}
        for operator in self.operators[1:]:
            parent = self.parents[operator.id]
            if parent.kind is Kind.UNION and not (parent.id in found and self.parents[parent.id].kind is Kind.UNION):
                found[operator.id] = parent.id
            elif parent.id in found:
                found[operator.id] = found[parent.id]
        return found

    def above(self, kind: Kind) -> set[int]:
        """The operators that have one of this kind somewhere above them."""
        found: set[int] = set()
        for operator in reversed(self.bottom_up):
            if operator.kind is kind or operator.id in found:
                found.update(operator.input_ids)
        return found
