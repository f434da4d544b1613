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
    """`orders-3fa9c1d2`: the file's name, and a checksum of its path and of the statement. Repeats are numbered."""
    met: Counter[str] = Counter()
    for checked in checked_plans:
        plan, path = checked.plan, PurePath(checked.file or "")
        subject = sql.one_line(plan.statement or " ".join(map(label, plan.operators.values())))
        checksum = sha256(ascii((path.as_posix(), subject)).encode()).hexdigest()[:8]
        key = "-".join([*re.findall("[A-Za-z0-9_]+", path.stem[:40]), checksum])
        met[key] += 1
        yield key if met[key] == 1 else f"{key}-{met[key]}"
