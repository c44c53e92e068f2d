"""Names that MLflow accepts for metrics and params."""

import re


def key(*parts: str) -> str:
    """The UI groups charts by the part before the slash."""
    return "/".join(re.sub(r"[^\w\-. ]|\.(?=\.)|^\.", "_", part)[:100] for part in parts)
