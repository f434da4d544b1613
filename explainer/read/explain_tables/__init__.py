"""Db2's explain tables, from an export's files or over a connection.

Only what tells them from other input is imported here, so that other input does not pay for the reader.
"""

from explainer.read.explain_tables.recognition import OTHER_PRODUCT, export_among, is_plan_table, refusal, table_of

__all__ = ["OTHER_PRODUCT", "export_among", "is_plan_table", "refusal", "table_of"]
