"""Figures and names that several pieces of advice quote."""

from explainer.ir import Operator
from explainer.properties import Analysis
from explainer.wording.properties import data_under
from explainer.wording.text import long_number


def rows_of(analysis: Analysis, operator: Operator, rows: float | None = None) -> str:
    """`2,000,000 rows of APP.ORDERS`. The figure is the operator's own, unless given."""
    objects = data_under(analysis, operator)
    return f"{long_number(rows or operator.rows.value or 0)} rows{f' of {objects}' if objects else ''}"
