"""The report's overview picture, in the sizes that MLflow's pages can show."""

import io
from pathlib import Path
from typing import Any

CHART_KEY = "overview"
IN_DESCRIPTION = "overview-small.png"
_DESCRIPTION_PX = 800  # a description does not scale its pictures, and a wider one widens the page
_THUMBNAIL_PX = 300


def _first_panel(record: dict[str, Any]) -> io.BytesIO:
    from pgcc.lab.reporting.figures import overview_png
    from pgcc.lab.reporting.scores import Curves

    def with_numbers(lines: dict[str, dict[str, float]]) -> dict[str, dict[float, float]]:
        return {name: {float(at): y for at, y in line.items()} for name, line in lines.items()}

    shown = [each for each in record["curves"] if each["published"]] or record["curves"]
    restored = [
        Curves(**each | {kind: with_numbers(each[kind]) for kind in ("lines", "published")})
        for each in shown[:1]
    ]
    return io.BytesIO(overview_png(restored))


def log_pictures(client: Any, run_id: str, overview: Path, record: dict[str, Any]) -> None:
    from PIL import Image

    with Image.open(overview) as whole, Image.open(_first_panel(record)) as panel:
        client.log_image(run_id, whole, key=CHART_KEY, synchronous=True)
        whole.thumbnail((_DESCRIPTION_PX, _DESCRIPTION_PX), Image.Resampling.LANCZOS)
        client.log_image(run_id, whole, IN_DESCRIPTION)
        # A chart shows a small square, and the whole picture after a click. Only one panel can be
        # read in that square, so it replaces the thumbnail that MLflow made.
        panel.thumbnail((_THUMBNAIL_PX, _THUMBNAIL_PX), Image.Resampling.LANCZOS)
        for file in client.list_artifacts(run_id, "images"):
            if file.path.endswith("compressed.webp"):
                client.log_image(run_id, panel, file.path)
