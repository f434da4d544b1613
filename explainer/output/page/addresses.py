"""What an address calls each plan. It owes nothing to the other files of the page."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import PurePath
from typing import NamedTuple

from explainer import sql
from explainer.wording.operators import label
from explainer.workload import CheckedPlan


class Sheet(NamedTuple):
    """A plan that the page can draw."""

    checked: CheckedPlan
    address: str


def plan_keys(checked_plans: Sequence[CheckedPlan]) -> Iterator[str]:
    """`orders-3fa9c1d2`: the file's name, and a checksum of its path and of the statement.

    Plans of one statement go by their operators and figures too, and only those that are alike in all are numbered.
    """
    keys = [*map(_key, checked_plans)]
    uses, met = Counter(keys), Counter[str]()
    for checked, key in zip(checked_plans, keys, strict=True):
        if uses[key] > 1:
            key += "-" + _checksum([(label(op), op.rows.text, op.cost.text) for op in checked.plan.operators.values()])
        met[key] += 1
        yield key if met[key] == 1 else f"{key}-{met[key]}"


def _key(checked: CheckedPlan) -> str:
    plan, path = checked.plan, PurePath(checked.file or "")
    subject = sql.one_line(plan.statement or " ".join(map(label, plan.operators.values())))
    return "-".join([*re.findall("[A-Za-z0-9_]+", path.stem[:40]), _checksum((path.as_posix(), subject))])


def _checksum(value: object) -> str:
    return sha256(ascii(value).encode()).hexdigest()[:8]
