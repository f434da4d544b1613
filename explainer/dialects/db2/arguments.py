"""How Db2's Plan Details spell what the graph shows in letters and symbols."""

from explainer.ir import JoinType, Role

# The start of TQORIGIN's value, and the queue's letters. It wins over the printed letters.
QUEUE_ORIGINS = {"COLUMN-ORGANIZED": "C", "ROW-ORGANIZED": "RC", "ASYNCHRONY": "A", "XML": "X"}
# For a queue of no such origin, the first that fits decides.
QUEUE_ARGUMENTS = (
    ("TQTYPE", "LOCAL", "L"),
    ("TQ TYPE", "LOCAL", "L"),
    ("TQSEND", "DIRECTED", "D"),
    ("TQSEND", "BROADCAST", "B"),
    ("TQSEND", "SCATTER", "S"),
)

# By the value of OUTERJN.
JOIN_TYPES = {
    "LEFT": JoinType.LEFT,
    "RIGHT": JoinType.RIGHT,
    "FULL": JoinType.FULL,
    "LEFT (ANTI)": JoinType.ANTI,
    "RIGHT (ANTI)": JoinType.RIGHT_ANTI,
}

# The argument that lists an operator's grouping columns.
GROUP_KEYS = {"GRPBY": "GROUPBYR", "UNIQUE": "UNIQKEY"}
FINAL_UNLESS_MARKED = frozenset({"UNIQUE"})

# By a word in a predicate's heading. Any other predicate is a filter.
PREDICATE_ROLES = {"join": Role.JOIN, "start": Role.START_KEY, "stop": Role.STOP_KEY}

# Lines among the costs that db2exfmt never prints. They keep what the explain tables gave, or lacked, in a report.
ARGUMENTS_SHOWN, PREDICATES_SHOWN, ROWS_BY_PARTITION = "Arguments Shown", "Predicates Shown", "Actual Rows by Partition"

# The graph's label for each Type under Objects Used.
OBJECT_LABELS = {
    "table": "TABLE",
    "column-organized table": "CO-TABLE",
    "data partitioned table": "DP-TABLE",
    "index": "INDEX",
    "partitioned index": "DP-INDEX",
    "vector index": "VECIDX",
    "nickname": "NICKNM",
    "table function": "TABFNC",
}
BUILT_IN_FUNCTIONS = frozenset({"GENROW"})
