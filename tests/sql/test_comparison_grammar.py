"""db2_comparison.lark is a short cut, so whatever it takes must mean what expression.lark says."""

from itertools import product

import pytest
from lark import UnexpectedInput

from explainer.parsers import Builder, Parser
from explainer.sql.building import build

SMALL, FULL = (Parser(grammar, Builder(), "start") for grammar in ("db2_comparison", "expression"))
OPERANDS = ("Q1.K", "Q23.$C0", "Q1.NULL", "Q1.1E5", "Q1.ÖL#", "0", "007", "1.50", "''", "'a) OR (b'", "'<min>'")


def test_both_grammars_give_the_same_expression():
    for left, operator, right, blank in product(OPERANDS, ("=", "<>", "<", "<=", ">", ">="), OPERANDS, ("", " ")):
        text = f"({left}{blank}{operator}{blank}{right})"
        assert build(SMALL.parse(text), text) == build(FULL.parse(text), text)


@pytest.mark.parametrize("operand", ["NULL", "1e5", "1.", "-1", "3 DAYS", "'it''s'", "X'00'", "Q1.A.B", "Q1.F(1)", "?"])
def test_anything_else_is_left_to_the_full_grammar(operand):
    with pytest.raises(UnexpectedInput):
        SMALL.parse(f"(Q1.K = {operand})")
