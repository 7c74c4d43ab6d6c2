"""The report: one HTML file that holds all it needs, Plotly included, and fetches nothing."""

import shlex
from dataclasses import dataclass
from functools import cache
from pathlib import PurePath

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from plotly.offline import get_plotlyjs

from mammobench.core.analysis.compare.headline import Headline, conditions, describe, predictors
from mammobench.core.analysis.compare.leaderboard import (
    BASELINE,
    finished_rows,
    leaderboard,
    ranked_by,
    remarks,
)
from mammobench.core.analysis.compare.narrow import cases_used
from mammobench.core.analysis.compare.second_file import overlap, require_outcomes
from mammobench.core.analysis.compare.subgroups import (
    ALL,
    FEWEST_PATIENTS,
    Grouping,
    subgroup_headline,
    subgroup_table,
)
from mammobench.core.analysis.compare.tuning import printed, tuning_headline, tuning_table
from mammobench.core.analysis.compare.verdict import key_to_marks, verdict
from mammobench.core.analysis.stats.calibration import CALIBRATION
from mammobench.core.analysis.stats.metrics import METRICS, shown_with
from mammobench.core.engine.results import Results
from mammobench.core.engine.saved import origin_of
from mammobench.core.engine.splits import Protocol
from mammobench.core.plots.comparison import CAPTION, forest
from mammobench.core.words import plural

from . import about_data
from .figures import Exhibit, clinical_figures, leading, ranking_figures
from .methods import paragraphs
from .table import PrintedRow, caption, cells, headings, ranked_rows

CLINICAL = ("ap", "brier", *CALIBRATION)


@dataclass(frozen=True)
class Subgroups:
    column: str
    said: Headline
    figure: Exhibit
    caption: str
    rows: list[PrintedRow]
    remarks: list[str]


@dataclass(frozen=True)
class Tuning:
    said: Headline
    metric: str  # in words
    table: pd.DataFrame


@dataclass(frozen=True)
class Section:
    """The results of one protocol."""

    label: str
    said: Headline | None
    caption: str
    rows: list[PrintedRow]
    remarks: list[tuple[str, str, str]]  # the status, the methods and the reason
    figures: list[Exhibit]
    clinical_figures: list[Exhibit]
    clinical_rows: list[PrintedRow]
    subgroups: Subgroups | None
    tuning: Tuning | None


def to_html(
    results: Results, metric: str | None = None, by: Grouping | None = None, of: int | None = None
) -> str:
    """With `by`, it also shows a method in each subgroup: the best, or that at place `of` in the results."""
    require_outcomes(results.cohort, "A report")
    metric, origin, cohort = ranked_by(results, metric), origin_of(results), results.cohort
    table = leaderboard(results, metric, measures=CLINICAL)
    # In a tuned run, another metric would choose other parameters.
    options = ["--metric", metric] * (metric != ranked_by(results) and not results.settings.tune)
    options += [f"--by={by.spelled}"] if by else []
    return _template().render(
        cohort=cohort,
        context=" · ".join([describe(cases_used(results)), *conditions(results)]),
        sections=[_section(results, table, protocol, metric, by, of) for protocol in results.splits],
        ranked_headings=headings(shown_with(metric)),
        clinical_headings=headings(CLINICAL),
        unfinished=(table["status"] == "pending").any(),
        checks=about_data.checks(cohort),
        overlap=overlap(results),
        predictors=predictors(results, about_data.MOST_COLUMNS),
        reading=about_data.reading(cohort),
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
        verdict(table, results, protocol, metric),
        f"{caption(results, protocol, metric)} {key_to_marks(table) * (len(finished_rows(table)) > 1)}",
        ranked_rows(table, metric),
        [(status, ", ".join(methods), note) for status, methods, note in remarks(table)],
        ranking_figures(results, table, metric),
        clinical_figures(results, table),
        _probabilities(table),
        _subgroups(results, split_up, metric, by) if by and results.finished(protocol) else None,
        _tuning(results, table),
    )


def _tuning(results: Results, table: pd.DataFrame) -> Tuning | None:
    if (rows := tuning_table(results, table.index)).empty:
        return None
    return Tuning(tuning_headline(rows), METRICS[rows["metric"].iloc[0]].label, printed(rows))


def _subgroups(results: Results, table: pd.DataFrame, metric: str, by: Grouping) -> Subgroups:
    rows = subgroup_table(results, table.head(1).drop(columns=list({*CLINICAL} - {metric})), by)
    # The name of a tiny subgroup is as good as one case's value, or her id.
    tiny = (rows["patients"] < FEWEST_PATIENTS) & (rows["subgroup"] != ALL)
    rows, hidden = rows[~tiny], int(tiny.sum())
    whose = f"{table.iloc[0]['method']} in each subgroup of “{by.column}”"
    return Subgroups(
        by.column,
        subgroup_headline(rows, metric),
        Exhibit("subgroups", f"{METRICS[metric].label} of {whose}. {CAPTION}", forest(rows, metric)),
        f"{'Synthetic data. ' * results.cohort.synthetic}{whose}, from the same held-out scores, "
        "with 95% intervals in brackets.",
        [
            PrintedRow(f"{row['subgroup']} (n = {row['cases']:,})", cells(row, shown_with(metric)))
            for row in rows.to_dict("records")
        ],
        [f"{row['subgroup']}: {row['note']}" for row in rows.to_dict("records") if row["note"]]
        + [f"Not shown: {plural(hidden, 'subgroup')} of under {FEWEST_PATIENTS} patients."] * bool(hidden),
    )


def _probabilities(table: pd.DataFrame) -> list[PrintedRow]:
    """The baseline, and the methods whose curves are drawn."""
    drawn = table.index.isin([*leading(table, "ap").index, *leading(table, "brier").index])
    rows = pd.concat([table.loc[[BASELINE]], table[drawn]]).to_dict("index")
    return [
        PrintedRow(row["method"], cells(row, CLINICAL), baseline=place == BASELINE)
        for place, row in rows.items()
    ]
