"""Verify, explain, draw and compare query plans of Db2, Neoview and Trafodion."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from explainer.api import assert_plan_ok, check, diff, from_explain_tables, parse, render, tune
    from explainer.errors import ReadError
    from explainer.findings import Finding, Level
    from explainer.ir import Operator, Plan
    from explainer.workload.tuned import Action

__version__ = "0.4.0"
__all__ = [
    "Action",
    "Finding",
    "Level",
    "Operator",
    "Plan",
    "ReadError",
    "assert_plan_ok",
    "check",
    "diff",
    "from_explain_tables",
    "parse",
    "render",
    "tune",
]
_TYPES = {
    "Action": "workload.tuned",
    "Finding": "findings",
    "Level": "findings",
    "Operator": "ir",
    "Plan": "ir",
    "ReadError": "errors",
}


def __getattr__(name: str) -> object:
    # Every pytest run of a user imports this package, so the API loads on first use.
    if name in __all__:
        return getattr(import_module(f"explainer.{_TYPES.get(name, 'api')}"), name)
    raise AttributeError(f"module 'explainer' has no attribute {name!r}")
