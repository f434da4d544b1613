"""The codes and columns of Db2's explain tables, in the words of db2exfmt."""

COST_COLUMNS = {
    "TOTAL_COST": "Cumulative Total Cost",
    "CPU_COST": "Cumulative CPU Cost",
    "IO_COST": "Cumulative I/O Cost",
    "RE_TOTAL_COST": "Cumulative Re-Total Cost",
    "RE_CPU_COST": "Cumulative Re-CPU Cost",
    "RE_IO_COST": "Cumulative Re-I/O Cost",
    "FIRST_ROW_COST": "Cumulative First Row Cost",
    "COMM_COST": "Cumulative Comm Cost",
    "FIRST_COMM_COST": "Cumulative First Comm Cost",
    "BUFFERS": "Estimated Bufferpool Buffers",
    "REMOTE_TOTAL_COST": "Remote Total Cost",
    "REMOTE_COMM_COST": "Remote Communication Cost",
}

# By HOW_APPLIED.
APPLIED_AS = {
    "JOIN": "Predicate used in Join",
    "SARG": "Sargable Predicate",
    "BSARG": "Block Sargable Predicate",
    "RESID": "Residual Predicate",
    "START": "Start Key Predicate",
    "STOP": "Stop Key Predicate",
}
ELIMINATES_PARTITIONS = frozenset({"DPSTART", "DPSTOP"})
NOT_APPLIED = frozenset({"FEEDBACK", "GAP", "GAP_START", "GAP_STOP"})

# The graph's label for each OBJECT_TYPE.
OBJECT_TYPES = {
    "TA": "TABLE",
    "+T": "TABLE",
    "CO": "CO-TABLE",
    "DP": "DP-TABLE",
    "IX": "INDEX",
    "RX": "INDEX",
    "XI": "INDEX",
    "PI": "INDEX",
    "LI": "DP-INDEX",
    "LX": "DP-INDEX",
    "LP": "DP-INDEX",
    "NK": "NICKNM",
    "+N": "NICKNM",
    "TF": "TABFNC",
}

PARALLELISM = {
    "N": "None",
    "P": "Intra-Partition Parallelism",
    "IP": "Inter-Partition Parallelism",
    "BP": "Intra-Partition & Inter-Partition Parallelism",
}
ISOLATION_LEVELS = {"RR": "Repeatable Read", "RS": "Read Stability", "CS": "Cursor Stability", "UR": "Uncommitted Read"}
