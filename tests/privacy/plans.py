"""Plans built from their parts, so that a test can put a secret into one field."""

from explainer.ir import Form, Key, Kind, Operator, Plan, Shows
from explainer.sql.expressions import Column


def key(name, *qualifier):
    return Key(".".join((*qualifier, name)), Column(name, qualifier))


def operator(id=1, name="RETURN", **facts):
    return Operator(id, name, Kind.OTHER, 1, **facts)


def plan(*operators, dialect="db2", **facts):
    """Its root is operator 1."""
    return Plan(dialect, Form.REPORT, Shows.NOTHING, 1, {op.id: op for op in operators or [operator()]}, **facts)
