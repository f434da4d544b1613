"""Take the data, and on request the names, out of a plan that leaves the team."""

from explainer.privacy.masking import is_name
from explainer.privacy.redaction import redact, safe_template

__all__ = ["is_name", "redact", "safe_template"]
