"""The key of each plan in the page's URL. It stays the same when other plans are added to the page."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import PurePath
from typing import NamedTuple

from explainer import sql
from explainer.wording.operators import label
from explainer.workload import CheckedPlan


class AddressedPlan(NamedTuple):
    """A plan that the page can draw, and the URL fragment that opens it."""

    checked: CheckedPlan
    address: str


def plan_keys(checked_plans: Sequence[CheckedPlan]) -> Iterator[str]:
    """`orders-3fa9c1d2`: the file's name, and a checksum of its path and of the statement.

    Several plans of one statement also get a checksum of their operators and estimates. Identical plans are numbered.
    """
    keys = [*map(_key, checked_plans)]
    uses, seen = Counter(keys), Counter[str]()
    for checked, key in zip(checked_plans, keys, strict=True):
        if uses[key] > 1:
            key += "-" + _checksum([(label(op), op.rows.text, op.cost.text) for op in checked.plan.operators.values()])
        seen[key] += 1
        yield key if seen[key] == 1 else f"{key}-{seen[key]}"


def _key(checked: CheckedPlan) -> str:
    plan, path = checked.plan, PurePath(checked.file or "")
    subject = sql.one_line(plan.statement or " ".join(map(label, plan.operators.values())))
    return "-".join([*re.findall("[A-Za-z0-9_]+", path.stem[:40]), _checksum((path.as_posix(), subject))])


def _checksum(value: object) -> str:
    return sha256(ascii(value).encode()).hexdigest()[:8]
