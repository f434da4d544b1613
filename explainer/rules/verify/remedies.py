"""What to do about a plan that no optimizer should have made."""

from explainer.dialects import DB2, NEOVIEW
from explainer.dialects.vocabulary import Dialect
from explainer.rules.rule import ANY_OTHER

WRONG_PLAN: dict[Dialect | None, str] = {
    DB2: "make sure that the file is whole and unedited; if it is, compare the query's result with a run at "
    "another optimization level or CURRENT DEGREE, and take the file to IBM support",
    NEOVIEW: "prepare the statement again without any forced shape (control query shape cut), or run it serially "
    "(cqd ATTEMPT_ESP_PARALLELISM 'OFF') and report the plan",
    ANY_OTHER: "make sure that the file is whole and unedited; if it is, compare the query's result with a serial run",
}
