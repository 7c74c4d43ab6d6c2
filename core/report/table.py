"""The leaderboard as a paper prints it, whatever the markup."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from mammobench.core.analysis.compare.headline import conditions, describe
from mammobench.core.analysis.compare.leaderboard import BASELINE, finished_rows, starred
from mammobench.core.analysis.compare.narrow import cases_used
from mammobench.core.engine.results import Results
from mammobench.core.engine.splits import Protocol
from mammobench.core.stats.metrics import MEASURES, METRICS, shown_with

INDENT = "\N{NO-BREAK SPACE}" * 4  # a margin would be lost in pasting


@dataclass(frozen=True)
class Plain:
    """A table of text, whose first column names the rows."""

    caption: str
    cells: pd.DataFrame


@dataclass(frozen=True)
class Cell:
    value: str
    interval: str  # empty where there is none

    @property
    def text(self) -> str:
        return self.value + f" ({self.interval})" * bool(self.interval)


@dataclass(frozen=True)
class PrintedRow:
    label: str
    cells: list[Cell]
    best: bool = False
    tied: bool = False  # could be the best
    baseline: bool = False


def headings(names: Iterable[str]) -> list[str]:
    return [MEASURES[name].label + ", %" * (name in METRICS and METRICS[name].share) for name in names]


def cells(row: Any, names: Iterable[str]) -> list[Cell]:
    def number(name: str, value: float) -> str:
        return MEASURES[name].show(value).removesuffix("%")

    def cell(name: str) -> Cell:
        low, high = row.get(f"{name}_low"), row.get(f"{name}_high")
        if pd.isna(low) or low == high:
            return Cell(number(name, row[name]), "")
        dash = " to " if low < 0 else "–"
        return Cell(number(name, row[name]), f"{number(name, low)}{dash}{number(name, high)}")

    return [cell(name) for name in names]


def as_text(subgroups: pd.DataFrame, metric: str) -> pd.DataFrame:
    """One method's rows of `subgroup_table`, for where there is no markup."""
    lines = [
        [
            row["cases"],
            row["positives"],
            *(each.text for each in cells(row, shown_with(metric))),
        ]
        for row in subgroups.to_dict("records")
    ]
    return pd.DataFrame(
        lines,
        pd.Index(subgroups["subgroup"], name="Subgroup"),
        ["Cases", "Positive", *headings(shown_with(metric))],
    )


def ranked_rows(table: pd.DataFrame, metric: str) -> list[PrintedRow]:
    """Of one protocol's leaderboard. The baseline goes first, so that a long table does not bury it."""
    methods = finished_rows(table.assign(starred=starred(table))).to_dict("records")
    baseline, several = table.loc[BASELINE], len(methods) > 1
    return [PrintedRow(baseline["method"], cells(baseline, shown_with(metric)), baseline=True)] + [
        PrintedRow(
            row["method"],
            cells(row, shown_with(metric)),
            best=several and row["starred"],
            tied=several and row["tied_with_best"] is True,
        )
        for row in methods
    ]


def caption(results: Results, protocol: Protocol, metric: str) -> str:
    """All that a reader needs beside the table, but for the key to its marks."""
    synthetic = "Synthetic data. " * results.cohort.synthetic
    setting = ", ".join([protocol.label, *conditions(results)])
    return (
        f"{synthetic}{describe(cases_used(results))}; {setting}. "
        f"Methods are ranked by {METRICS[metric].in_sentence}, with 95% intervals in brackets."
    )
