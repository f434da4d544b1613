"""Which of db2exfmt's operators each of db2expln's steps stands for."""

from explainer.ir import JoinType

RESULT = "RETURN"
TABLE_SCAN = "TBSCAN"
INDEX_SCAN = "IXSCAN"
FETCH = "FETCH"
ROW_ID_SCAN = "RIDSCN"
INDEX_ANDING = "IXAND"
SORT = "SORT"
TEMP = "TEMP"
GROUP = "GRPBY"
DISTINCT = "UNIQUE"
FILTER = "FILTER"
UNION = "UNION"
ZIGZAG = "ZZJOIN"
CONSTRUCTOR = "GENROW"
SHIP = "SHIP"
QUEUE = "TQ"

# By words of the step's line.
JOINS = {"Nested Loop": "NLJOIN", "Merge": "MSJOIN", "Hash": "HSJOIN"}
JOIN_TYPES = {"Left": JoinType.LEFT, "Right": JoinType.RIGHT, "Full": JoinType.FULL}
WRITES = {"Insert": "INSERT", "Update": "UPDATE", "Delete": "DELETE"}

# A queue's letter, by the start of a line under its sender.
QUEUE_LETTERS = {"Hash to": "D", "Send to Specific": "D", "Broadcast to": "B", "Send to Random": "S"}
LOCAL_QUEUE_LETTER = "L"
