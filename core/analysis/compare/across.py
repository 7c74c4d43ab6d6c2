"""The same methods on several datasets: their values side by side, and their ranks."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mammobench.core.data.dataset import Cohort
from mammobench.core.engine.combinations import Combination
from mammobench.core.engine.results import Results
from mammobench.core.errors import InputError
from mammobench.core.memory import remembered
from mammobench.core.stats.metrics import METRICS
from mammobench.core.stats.ranks import FEWEST_DATASETS, Friedman, friedman, ranks_of

from .leaderboard import BASELINE, leaderboard, ranked_by
from .names import method_label, varied_params
from .second_file import require_outcomes

COLUMNS = [
    *("method", "reducer", "classifier", "dataset", "label", "protocol", "status", "competes", "metric"),
    *("value", "low", "high", "rank", "behind", "beats_baseline", "mean_rank", "never_behind"),
    *("friedman_chi2", "friedman_p", "critical_difference", "positive", "synthetic", "note"),
]


@dataclass(frozen=True, eq=False)
class Across:
    """Only the methods that have a value on every dataset are ranked, so that all ranks mean the same."""

    results: dict[str, Results]  # by each dataset's label
    metric: str
    table: pd.DataFrame  # a row for each method and dataset: the yardsticks, then the best mean rank first
    ranks: pd.DataFrame  # a row for each ranked method, in that order
    friedman: Friedman | None  # from five datasets

    @property
    def methods(self) -> list[str]:
        """Those that are ranked, the best first, and then those that some dataset lacks."""
        return self.table.loc[self.table["competes"], "method"].unique().tolist()

    def leading(self, most: int | None) -> pd.DataFrame:
        """The rows of the baseline, of any reference and of the first `most` methods."""
        return self.table[~self.table["competes"] | self.table["method"].isin(self.methods[:most])]


def told_apart(cohorts: Sequence[Cohort], by: str = "name") -> list[str]:
    """Each one's name or label. Where two are the same, it gains its task, or else its number."""
    plain = [getattr(cohort, by) for cohort in cohorts]
    tasked = [
        f"{name}: {task}" if plain.count(name) > 1 and (task := cohort.options.get("task")) else name
        for name, cohort in zip(plain, cohorts, strict=True)
    ]
    return [f"{name} ({place + 1})" if tasked.count(name) > 1 else name for place, name in enumerate(tasked)]


def common_metric(several: Sequence[Results]) -> str:
    """What ranks each of them, or else the AUC, which suits a rare class and a reference as well."""
    first, *others = {ranked_by(results) for results in several}
    return "auc" if others else first


def across(several: Sequence[Results], metric: str | None = None) -> Across:
    """Of a dataset that was split in several ways, the first way counts."""
    if len(several) < 2:
        raise InputError("A view across datasets needs at least two. Add another.")
    cohorts = [results.cohort for results in several]
    for cohort in cohorts:
        require_outcomes(cohort, "A view across datasets")
    metric = metric or common_metric(several)
    labels, methods = told_apart(cohorts, "label"), _method_names(several)
    table = pd.DataFrame(
        [
            cell | {"dataset": name, "label": label}
            for results, name, label in zip(several, told_apart(cohorts), labels, strict=True)
            for cell in _cells(results, metric, methods)
        ]
    )
    # A user's own row may be called what another is.
    table["method"] += table.groupby(["label", "method"]).cumcount().map(lambda n: f" ({n + 1})" * bool(n))
    table = table[table.groupby("method")["status"].transform(lambda each: (each != "skipped").any())]
    table = table.astype({"behind": "boolean", "beats_baseline": "boolean"})
    table["rank"] = _ranks(table, labels, METRICS[metric].sign)
    ranks = _summary(table.dropna(subset="rank"))
    test = None
    if len(several) >= FEWEST_DATASETS and len(ranks) > 1:
        test = friedman(table.pivot(index="label", columns="method", values="rank").dropna(axis=1).to_numpy())
        table = table.assign(
            friedman_chi2=test.statistic,
            friedman_p=test.p_value,
            critical_difference=test.critical_difference,
        )
    table = table.merge(ranks[["method", "mean_rank", "never_behind"]], how="left", on="method")
    order = list(
        dict.fromkeys([*table.loc[~table["competes"], "method"], *ranks["method"], *table["method"]])
    )
    table = table.sort_values("method", key=lambda each: each.map(order.index), kind="stable")
    table = table.reindex(columns=COLUMNS).astype({"never_behind": "boolean"}).reset_index(drop=True)
    return Across(dict(zip(labels, several, strict=True)), metric, table, ranks, test)


def _method_names(several: Sequence[Results]) -> dict[Combination, str]:
    """A method has one name on all datasets, so it leaves out a count that only follows from their sizes."""
    rows = [[outcome.combination for outcome in results.outcomes] for results in several]
    varied = set().union(*map(varied_params, rows))
    short = {each: method_label(each, varied, sized=False) for part in rows for each in part}
    whole = {each: method_label(each, varied) for each in short}
    sizes = defaultdict(set)
    for each, name in short.items():
        sizes[name].add(whole[each])
    listed = {
        name
        for part in rows
        for (name, _), count in Counter((short[each], each.protocol) for each in part).items()
        if count > 1
    }
    return {
        each: whole[each] if name in listed or len(sizes[name]) == 1 else name for each, name in short.items()
    }


@remembered
def _board(results: Results, metric: str) -> pd.DataFrame:
    table = leaderboard(results, metric, measures=())
    return table[table["protocol"] == next(iter(results.splits)).label]


def _cells(results: Results, metric: str, methods: dict[Combination, str]) -> list[dict[str, Any]]:
    rows = _board(results, metric).sort_index().to_dict("index")
    kept = ("reducer", "classifier", "protocol", "status", "beats_baseline", "positive", "synthetic", "note")
    return [
        {name: row[name] for name in kept}
        | {
            "method": "Baseline" if place == BASELINE else methods[results.outcomes[place].combination],
            "competes": place != BASELINE and results.outcomes[place].competes,
            "metric": metric,
            "value": row[metric],
            "low": row[f"{metric}_low"],
            "high": row[f"{metric}_high"],
            "behind": None if pd.isna(row["tied_with_best"]) else not row["tied_with_best"],
        }
        for place, row in rows.items()
    ]


def _ranks(table: pd.DataFrame, labels: list[str], sign: int) -> pd.Series:
    """For each row of the table; NaN unless its method has a value on every dataset."""
    values = table[table["competes"]].pivot(index="label", columns="method", values="value")
    values = values.reindex(labels).dropna(axis=1)
    ranks = pd.DataFrame(ranks_of(sign * values.to_numpy(float)), values.index, values.columns).stack()
    places = zip(table["label"], table["method"], strict=True)
    return pd.Series([ranks.get(place, np.nan) for place in places], table.index, float)


def _summary(ranked: pd.DataFrame) -> pd.DataFrame:
    ranks = ranked.groupby("method", sort=False, as_index=False).agg(
        reducer=("reducer", "first"),
        classifier=("classifier", "first"),
        mean_rank=("rank", "mean"),
        times_behind=("behind", "sum"),
    )
    ranks["never_behind"] = ranks["times_behind"] == 0
    return ranks.sort_values("mean_rank", kind="stable", ignore_index=True)
