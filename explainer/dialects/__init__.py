"""What each database's operator names mean."""

from explainer.dialects.db2 import DB2
from explainer.dialects.neoview import NEOVIEW

__all__ = ["DB2", "DIALECTS", "NEOVIEW"]

DIALECTS = {dialect.name: dialect for dialect in (DB2, NEOVIEW)}
