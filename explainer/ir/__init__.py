"""The typed IR that every reader produces. None always means "the text does not show it"."""

from explainer.ir.facts import (
    PARALLEL_ROUTES,
    Exchange,
    Group,
    Isolation,
    Join,
    JoinType,
    NodeMap,
    Partitioning,
    Route,
    Scan,
    Scheme,
    Ship,
    Side,
    Skew,
    Sort,
    Union,
    Window,
)
from explainer.ir.objects import Catalog, CatalogEntry, ColumnStatistics, DataObject, Index, ObjectKind, RowsRead
from explainer.ir.operator import Field, Fields, Kind, Location, OnError, Operator, Option, Stream
from explainer.ir.plan import (
    Caveat,
    CompileWarning,
    Diagnostic,
    ForcedBy,
    Form,
    Metrics,
    Plan,
    Profile,
    Shows,
    Unmeasured,
    Visit,
)
from explainer.ir.values import NO_FIGURE, Figure, Key, Keys, Predicate, Role
