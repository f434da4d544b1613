"""Made-up dataflows, for the advisor of distribution keys. A table's name is a letter, and so is its source."""

from explainer.advisor.dataflow import Dataflow, Equijoin, FlowStep, StepKind, TableSeen
from explainer.advisor.traffic import TablePlace
from explainer.ir import CatalogEntry, DataObject
from explainer.ir.objects import ColumnDefinition, ColumnStatistics, TableDistribution


def column(text):
    """`F.K` is the column K of the table F. In lower case, `q.K` is one of a query block."""
    table, name = text.split(".")
    return ord(table) if table.isupper() else table, name


def on(key="", group="", **more):
    return TablePlace(tuple(key.split()), group, **more)


class Flow:
    """Each method adds a step, and returns its position."""

    def __init__(self):
        self.steps, self.tables = [], {}

    def add(self, kind, *inputs, **more):
        table = self.steps[inputs[0]].table if inputs else ""
        self.steps.append(FlowStep(kind, inputs, **{"table": table, **more}))
        return len(self.steps) - 1

    def read(self, name, rows, place=None, width=1, size=None, clustering_key=(), max_values=()):
        self.tables[ord(name)] = TableSeen(DataObject("", name), size or rows, place, clustering_key, dict(max_values))
        return self.add(StepKind.READ, rows=rows, width=width, table=name, source=ord(name))

    def join(self, left, right, *equalities, values=None, **more):
        equijoins = tuple(Equijoin(*map(column, text.split("=")), values) for text in equalities)
        return self.add(StepKind.JOIN, left, right, equijoins=equijoins, **more)

    def group(self, below, *keys, **more):
        return self.add(StepKind.GROUP, below, group_keys=tuple(map(column, keys)), **more)

    def done(self, partitions=10, shipped=1e30, queue_cost_fraction=1):
        return Dataflow(self.steps, self.tables, partitions, shipped, queue_cost_fraction)


def entry(name, key=None, group=None, partitions=None, types=(), values=(), **more):
    """`types` gives each column's type and perhaps its length, and `values` its COLCARD."""
    return CatalogEntry(
        DataObject("", name),
        distribution=None if key is None else TableDistribution(tuple(key.split()), False, group, partitions),
        definitions=tuple(
            ColumnDefinition(name, *((type,) if isinstance(type, str) else type), nullable=False)
            for name, type in dict(types).items()
        ),
        columns=tuple(ColumnStatistics(*item) for item in dict(values).items()),
    )._replace(**more)
