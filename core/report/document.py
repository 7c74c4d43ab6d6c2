"""The report: one HTML file that holds all it needs, Plotly included, and fetches nothing."""

import json
import shlex
from dataclasses import dataclass
from functools import cache
from pathlib import PurePath
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from plotly.offline import get_plotlyjs

from mammobench.core.analysis.compare import views
from mammobench.core.analysis.compare.headline import Headline, conditions, describe, headline
from mammobench.core.analysis.compare.leaderboard import finished_rows, leaderboard, remarks
from mammobench.core.analysis.compare.second_file import overlap, require_outcomes
from mammobench.core.analysis.compare.subgroups import Grouping, subgroup_headline, subgroup_table
from mammobench.core.analysis.stats.metrics import METRICS, drawn_for
from mammobench.core.data.dataset import Cohort
from mammobench.core.data.second_file import findings_of
from mammobench.core.engine.results import Results
from mammobench.core.engine.saved import origin_of
from mammobench.core.engine.splits import Protocol
from mammobench.core.plots.comparison import CAPTION, forest, heat_map, roc_curves

from .methods import paragraphs
from .table import PrintedRow, caption, cells, headings, ranked_rows

CURVES = 5


@dataclass(frozen=True)
class Exhibit:
    name: str
    caption: str
    figure: go.Figure

    @property
    def spec(self) -> dict[str, Any]:
        return json.loads(self.figure.to_json())


@dataclass(frozen=True)
class Subgroups:
    column: str
    said: Headline
    figure: Exhibit
    caption: str
    rows: list[PrintedRow]
    remarks: list[str]


@dataclass(frozen=True)
class Section:
    """The results of one protocol."""

    label: str
    said: Headline | None
    caption: str
    rows: list[PrintedRow]
    remarks: list[tuple[str, str, str]]  # the status, the methods and the reason
    figures: list[Exhibit]
    subgroups: Subgroups | None


def to_html(
    results: Results, metric: str = "accuracy", by: Grouping | None = None, of: int | None = None
) -> str:
    """With `by`, it also shows a method in each subgroup: the best, or that at place `of` in the results."""
    require_outcomes(results.cohort, "A report")
    table, origin, cohort = leaderboard(results, metric), origin_of(results), results.cohort
    options = ["--metric", metric] * (metric != "accuracy") + ([f"--by={by.spelled}"] if by else [])
    return _template().render(
        cohort=cohort,
        context=" · ".join([describe(cohort), *conditions(results)]),
        sections=[_section(results, table, protocol, metric, by, of) for protocol in results.splits],
        headings=headings(metric),
        unfinished=(table["status"] == "pending").any(),
        findings=findings_of(cohort),
        overlap=overlap(results),
        notes=[_without_folders(note, cohort) for note in cohort.notes],
        methods=paragraphs(results, metric, origin),
        origin=origin,
        command=f"{origin['command']} {shlex.join(options)}".strip(),
        plotly=get_plotlyjs(),
    )


@cache
def _template() -> Template:
    loader = FileSystemLoader(PurePath(__file__).parent)
    return Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    ).get_template("report.html")


def _without_folders(note: str, cohort: Cohort) -> str:
    for file in cohort.files:
        note = note.replace(file.name, PurePath(file.name).name)
    return note


def _section(
    results: Results,
    table: pd.DataFrame,
    protocol: Protocol,
    metric: str,
    by: Grouping | None,
    of: int | None,
) -> Section:
    table = table[table["protocol"] == protocol.label]
    split_up = table.loc[[of]] if of in finished_rows(table).index else table
    return Section(
        protocol.label,
        headline(table, results.cohort, protocol, metric),
        caption(results, protocol, metric),
        ranked_rows(table, metric),
        [(status, ", ".join(methods), note) for status, methods, note in remarks(table)],
        _figures(results, table, metric),
        _subgroups(results, split_up, metric, by) if by and results.finished(protocol) else None,
    )


def _subgroups(results: Results, table: pd.DataFrame, metric: str, by: Grouping) -> Subgroups:
    rows, shown = subgroup_table(results, table.head(1), by), drawn_for(metric)
    whose = f"{table.iloc[0]['method']} in each subgroup of “{by.column}”"
    return Subgroups(
        by.column,
        subgroup_headline(rows, shown),
        Exhibit("subgroups", f"{METRICS[shown].label} of {whose}. {CAPTION}", forest(rows, shown)),
        f"{'Synthetic data. ' * results.cohort.synthetic}{whose}, from the same held-out scores, "
        "with 95% intervals in brackets.",
        [
            PrintedRow(f"{row['subgroup']} (n = {row['cases']:,})", cells(row, metric))
            for row in rows.to_dict("records")
        ],
        [f"{row['subgroup']}: {row['note']}" for row in rows.to_dict("records") if row["note"]],
    )


def _figures(results: Results, table: pd.DataFrame, metric: str) -> list[Exhibit]:
    figures, positive = [], f"The positive class is “{results.cohort.positive}”."
    finished = finished_rows(table)
    if len(finished) > 1:
        words = f"{METRICS[metric].label} of each reducer (rows) with each classifier (columns)."
        key = "★ is the best; bold cannot be told apart from it."
        grid = views.grid(results, table, metric)
        figures.append(Exhibit("heat-map", f"{words} {key} {positive}", heat_map(grid, metric)))
    if len(leading := finished[finished["auc"].notna()].head(CURVES)):
        zoom = bool(leading["auc"].max() > 0.95)
        which = "every method" if len(leading) == len(finished) else f"the {len(leading)} leading methods"
        words = f"ROC curves of {which}{', top-left corner only' * zoom}."
        if len(results.outcomes[leading.index[0]].fits) > 1:
            words += " Each averages its splits' curves, so its area is the AUC in the table."
        curves = views.roc_table(results, leading)
        figures.append(Exhibit("roc-curves", f"{words} {positive}", roc_curves(curves, zoom)))
    return figures
