"""MLflow's server, with a browser's first visit set up for model training.

MLflow 3.19 ignores an experiment's kind. It shows its screens for GenAI, beside a chat panel, until
a choice is stored in the browser. So the front page stores one where there is none.
"""

import sys
from pathlib import Path
from typing import Any

_FIRST_VISIT = """<script>
localStorage["mlflow.workflowType_v1"] ??= '"machine_learning"';
localStorage["mlflow.assistant.fab.autoOpenedOnFirstLoad_v1"] ??= "true";
</script>"""


def create_app() -> Any:
    # MLflow probes for its login plugin, which this server does not run, on many requests. Others
    # that arrive meanwhile find it half imported, and print a traceback.
    sys.modules["mlflow.server.auth"] = None  # type: ignore[assignment]
    from flask import request
    from mlflow import server

    page = Path(str(server.app.static_folder), "index.html").read_text(encoding="utf-8")
    page = page.replace("<head>", f"<head>{_FIRST_VISIT}", 1)
    server.app.before_request(lambda: page if request.path == "/" else None)

    from mlflow.server.fastapi_app import app

    return app
