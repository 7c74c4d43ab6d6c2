"""A study on the paper's own table of cases: does each printed figure lie within our range?"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from mammobench.core.analysis.compare.headline import Headline
from mammobench.core.engine.results import Outcome, Results
from mammobench.core.errors import InputError
from mammobench.core.memory import remembered
from mammobench.core.words import plural

from . import shipped
from .figures import CAVEAT, Illustration, PaperFigure, claim_table
from .spec import Asked, Part, Study, cells, points
from .spread import SPREAD, per_split, spread

COLUMNS = [
    *("table", "row", "column", "protocol", "reducer", "n_features", "classifier", "metric", "published"),
    *SPREAD,
    *("rerun_minus_published", "within_range", "positive", "note"),
]


@dataclass(frozen=True, kw_only=True)
class Printed:
    """A number in a paper's table, and the combination that reruns it."""

    row: str
    column: str
    value: float  # a fraction
    metric: str  # one of `spread.MEASURES`
    reducer: str = "none"
    classifier: str
    n_features: int | None = None
    test_size: float | None = None  # where the part has several
    like: str = "rerun_mean"  # which of our figures is of the same kind
    note: str = ""


@dataclass(frozen=True, eq=False)
class PrintedTable:
    name: str
    title: str
    part: Part
    printed: tuple[Printed, ...]
    decimals: int  # of the fractions as printed, so that rounding never decides a verdict
    remark: str = ""  # what a reader of this table must know
    reading: str = ""  # of a table that comes twice: how this rerun reads the protocol


@dataclass(frozen=True, eq=False, kw_only=True)
class TableStudy(Study):
    tables: tuple[PrintedTable, ...]
    figures: tuple[PaperFigure, ...]
    pictures: tuple[Illustration, ...]

    @property
    def parts(self) -> list[Part]:
        """Those whose results ship."""
        drawn = [part for figure in self.figures for part in figure.parts]
        return list(dict.fromkeys([*(table.part for table in self.tables), *drawn]))

    def beside(self, results: Mapping[Part, Results]) -> dict[PrintedTable, pd.DataFrame]:
        return {table: beside(table, results[table.part]) for table in self.tables}

    def rerun(self, asked: Asked) -> tuple[list[pd.DataFrame], list[Results]]:
        if asked.rois or asked.task:
            raise InputError(f"`rois=` and `task=` are for a study on ROIs, not {self.name}. Leave them out.")
        results = shipped.or_fitted(self, self.parts, asked)
        found = self.beside(results)
        said = summary(found)
        asked.tell(*self.introduction(asked.practice), f"{said.answer} {said.lead}")
        for table, rows in found.items():
            asked.tell("", f"{table.name}: {table.title}", readable(rows), *filter(None, [table.remark]))
        for claim in claim_table(self.figures, results).itertuples():
            asked.tell("", f"Published: {claim.published_claim}", f"{claim.verdict}. {claim.rerun}")
        asked.tell("", CAVEAT)
        if saved := shipped.provenance(results.values()):
            asked.tell("", f"{saved} Add `rerun=` to fit the models here.")
        return list(found.values()), list(results.values())


@remembered
def beside(table: PrintedTable, results: Results) -> pd.DataFrame:
    """A row for each printed number; one with no rerun yet has no verdict. Shared: do not change it."""
    rows = []
    for printed in table.printed:
        outcome = next(each for each in results.outcomes if _reruns(each, printed))
        row: dict[str, Any] = vars(printed) | {"table": table.name, "published": printed.value}
        row |= {"protocol": outcome.combination.protocol.label, "positive": results.cohort.positive}
        if outcome.status == "ok":
            row |= spread(per_split(results, outcome, printed.metric))
            rounding = 0.5 * 10**-table.decimals
            row["within_range"] = row["rerun_low"] - rounding <= printed.value <= row["rerun_high"] + rounding
            row["rerun_minus_published"] = row[printed.like] - printed.value
        else:
            row["note"] = outcome.note or "Not computed yet."
        rows.append(row)
    types = {"within_range": "boolean", "n_features": "Int64", "splits": "Int64"}
    return pd.DataFrame(rows, columns=COLUMNS).astype(types)


def _reruns(outcome: Outcome, printed: Printed) -> bool:
    each = outcome.combination
    return (
        (each.reducer.name, each.classifier.name) == (printed.reducer, printed.classifier)
        and each.n_features == printed.n_features
        and printed.test_size in (None, each.protocol.test_size)
    )


def summary(found: Mapping[PrintedTable, pd.DataFrame]) -> Headline:
    """Of `beside`'s tables: how many figures hold, and which do not. No figure is counted twice."""
    readings = {
        reading: pd.concat([rows for table, rows in found.items() if table.reading == reading])
        for reading in dict.fromkeys(table.reading for table in found)
    }
    rows = readings.pop("")
    judged = rows.dropna(subset="within_range")
    if judged.empty:
        return Headline("Do the published results hold?", "The answer appears as the reruns come in.")
    splits = plural(judged["splits"].max(), "split")
    answer = f"{_share(judged).capitalize()} published figures lie within our range over {splits}."
    sentences = [_misses(judged[~judged["within_range"].astype(bool)])]
    sentences += [
        f"With {reading} instead, {_share(other)} lie within it."
        for reading, other in readings.items()
        if other["within_range"].notna().all()
    ]
    return Headline(answer if len(judged) == len(rows) else f"So far: {answer}", " ".join(sentences))


def _share(judged: pd.DataFrame) -> str:
    return _of(judged["within_range"].sum(), len(judged))


def _of(some: int, total: int) -> str:
    return f"all {total}" if some == total else f"{some} of the {total}"


def _misses(outside: pd.DataFrame, most: int = 3) -> str:
    if outside.empty:
        return "The range holds the central 95% of the splits."
    if len(outside) <= most:
        names = [f"{row.column.lower()} for {row.row} in {row.table}" for row in outside.itertuples()]
        return f"Outside it: {'; '.join(names)}."
    counts = outside["table"].value_counts(sort=False)
    better = ((outside["rerun_minus_published"] > 0) != outside["metric"].str.endswith("error")).sum()
    return (
        f"Outside it: {', '.join(f'{count} in {table}' for table, count in counts.items())}. "
        f"Our rerun does better than the paper on {_of(better, len(outside))}."
    )


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """Of `beside`'s table."""
    ends = zip(cells(table["rerun_low"]), cells(table["rerun_high"]), strict=True)
    columns = {
        "Row": table["row"],
        "Measure": table["column"],
        "Published": cells(table["published"], lambda value: f"{100 * value:.2f}".removesuffix("0") + "%"),
        "Our mean": cells(table["rerun_mean"]),
        "Our range": ["–" if low == "–" else f"{low} to {high}" for low, high in ends],
        "Ours − published": cells(table["rerun_minus_published"], points),
        "Verdict": cells(table["within_range"], lambda within: "Within" if within else "Outside"),
    }
    # Only why a rerun is missing: the table's remark says the rest, once.
    notes = table["note"].where(table["rerun_mean"].isna(), "")
    return pd.DataFrame(columns | ({"Note": notes} if notes.any() else {}))
