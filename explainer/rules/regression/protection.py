"""Lost self-reference protection: a statement may now read the rows that it has just written."""

from collections.abc import Iterator

from explainer.ir import Kind
from explainer.rules.regression.versions import Versions
from explainer.wording.regressions import LostProtection


def find(versions: Versions) -> Iterator[LostProtection]:
    was_protected, is_protected = (any(node.facts.protection for node in tree.nodes) for tree in versions.trees)
    wrote, writes = (any(op.kind is Kind.WRITE for op in tree.operators) for tree in versions.trees)
    if was_protected and not is_protected and (writes or not wrote):
        yield LostProtection()
