"""An operator while its plan is being put together."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from explainer.dialects.db2 import lookup
from explainer.ir import NO_FIGURE, DataObject, Figure, Group, Join, Keys, Kind, Scan, Ship, Sort
from explainer.read.db2expln.steps import SectionStep


@dataclass(eq=False)
class ExplnNode:
    name: str
    line: int
    inputs: list["ExplnNode"] = field(default_factory=list)
    objects: list[DataObject] = field(default_factory=list)
    id: int | None = None  # From the drawing.
    step_id: int | None = None  # From -opids.
    subsection: int = 0  # The coordinator's is 0. A queue has that of its reader.
    rows: Figure = NO_FIGURE
    cost: Figure = NO_FIGURE
    one_row: bool = False
    described: bool = True
    scan: Scan | None = None
    sort: Sort | None = None
    group: Group | None = None
    join: Join | None = None
    ship: Ship | None = None
    merges: bool | None = None
    merge_keys: Keys = ()
    agents: int | None = None

    @classmethod
    def of(cls, name: str, step: SectionStep, *inputs: "ExplnNode") -> "ExplnNode":
        return cls(name, step.line, list(inputs), step_id=step.operator_id)

    @property
    def kind(self) -> Kind:
        return lookup(self.name).kind

    def walk(self) -> Iterator["ExplnNode"]:
        """Each once, in the order that Db2 numbers them."""
        seen: set[ExplnNode] = set()
        pending = [self]
        while pending:
            if (node := pending.pop()) not in seen:
                seen.add(node)
                yield node
                pending += node.inputs[::-1]
