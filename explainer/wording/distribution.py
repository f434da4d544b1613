"""A new distribution key or a replica, in words."""

from explainer.ir.actions import MoveTable, Replicate


def change_in_words(fix: MoveTable | Replicate) -> str:
    if isinstance(fix, Replicate):
        return f"replicate {fix.table}"
    instead = f", in place of {', '.join(fix.old_key)}" if fix.old_key and fix.old_key != fix.key else ""
    space = f", in the table space {fix.table_space}" if fix.table_space else ""
    return f"distribute {fix.table} on {', '.join(fix.key)}{instead}{space}"
