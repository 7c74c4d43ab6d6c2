"""Published tables beside their reruns: does each figure lie within our range?"""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from mammobench.core.analysis.compare.headline import Headline
from mammobench.core.engine.results import Outcome, Results
from mammobench.core.memory import remembered
from mammobench.core.words import plural

from .spec import Printed, Table
from .spread import SPREAD, per_split, spread

COLUMNS = [
    *("table", "row", "column", "protocol", "reducer", "n_features", "classifier", "metric", "published"),
    *SPREAD,
    *("rerun_minus_published", "within_range", "positive", "note"),
]


@remembered
def beside(table: Table, results: Results) -> pd.DataFrame:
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


def summary(found: Mapping[Table, pd.DataFrame]) -> Headline:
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
