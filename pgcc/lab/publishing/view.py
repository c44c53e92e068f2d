"""The saved view that the link opens: a few charts, under headings that explain their axes.

The UI adds a chart for every other metric by itself. The view's search filter hides those, and
clearing it shows them.
"""

import hashlib
import json
from typing import Any

from pgcc.lab.publishing import metrics, pictures
from pgcc.lab.publishing.params import TEST_SET

NOT_GENAI = "workflowType=machine_learning"  # the side bar follows this, not the experiment
_NETWORKS = (metrics.PAPER_CNN, metrics.OURS)


def _bars() -> list[dict[str, Any]]:
    return [{"type": "BAR", "metricKey": each.key} for each in metrics.HEADLINE if each.is_charted]


def _lines(scenario: str, axis: str) -> list[dict[str, Any]]:
    style = {"type": "LINE", "xAxisKey": "step", "lineSmoothness": 0, "displayPoints": True}
    keys = (metrics.curve_key(scenario, "rmse_ms", axis, name) for name in _NETWORKS)
    return [style | {"metricKey": key} for key in keys]


def _state() -> dict[str, Any]:
    picture = {
        "type": "IMAGE",
        "imageKeys": [pictures.CHART_KEY],
        "step": 0,
        "showRunParams": False,
    }
    # A chart's title is its metric's key. Beside MLflow's chat panel, where that is open,
    # there is room for one column, and for about 24 letters of a section's name.
    sections: list[tuple[str, int, list[dict[str, Any]]]] = [
        ("Click for Tables 1 to 3", 450, [picture]),
        ("Means; lower is better", 220, _bars()),
        ("Step is the SNR in dB", 320, _lines("noise", "snr_db")),
        ("Step is RT60 in ms", 320, _lines("reverb", "rt60_s")),
    ]
    charts = [
        chart | {"uuid": f"chart-{row}-{index}", "metricSectionId": f"section-{row}"}
        for row, (_, _, section) in enumerate(sections)
        for index, chart in enumerate(section)
    ]
    keys = [chart["metricKey"] for chart in charts if "metricKey" in chart]
    return {
        "compareRunCharts": charts,
        "compareRunSections": [
            {"uuid": f"section-{row}", "name": name, "display": True, "isReordered": True}
            | {"columns": 1, "cardHeight": height}
            for row, (name, height, _) in enumerate(sections)
        ],
        "isAccordionReordered": True,  # or the sections are sorted by name
        "chartsSearchFilter": f"^({'|'.join(keys)})$",
        "groupBy": {
            "aggregateFunction": "average",
            "groupByKeys": [{"mode": "param", "groupByData": TEST_SET}],
        },
        "groupsExpanded": {f"param.{TEST_SET}": True},  # earlier versions' runs, which name none
        "useGroupedValuesInCharts": False,
        "selectedColumns": [
            f"params.`{TEST_SET}`",
            *(f"metrics.`{figure.key}`" for figure in metrics.HEADLINE),
        ],
    }


SAVED = json.dumps({"name": "pgcc overview", "createdAt": 0, "state": json.dumps(_state())})
# Named by its content, so that a new version never overwrites a view that somebody has edited.
_KEY = f"pgcc-{hashlib.sha256(SAVED.encode()).hexdigest()[:6]}"
TAG = f"mlflow.sharedViewState.{_KEY}"


def link(site: str, experiment_id: str) -> str:
    query = f"viewStateShareKey={_KEY}&compareRunsMode=CHART&{NOT_GENAI}"
    return f"{site}/#/experiments/{experiment_id}/runs?{query}"
