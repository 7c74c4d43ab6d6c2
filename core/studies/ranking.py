"""A study rerun on other ROIs than the paper's: ranks and gains over the baseline, with no verdict."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mammobench.core.analysis.compare.headline import Headline, conditions, describe
from mammobench.core.data.dataset import Dataset
from mammobench.core.data.rois.sets import CBIS_NAME
from mammobench.core.engine import saved
from mammobench.core.engine.combinations import Combination
from mammobench.core.engine.results import Results
from mammobench.core.engine.settings import Settings
from mammobench.core.engine.splits import Protocol
from mammobench.core.errors import InputError
from mammobench.core.methods import catalogue
from mammobench.core.stats.metrics import METRICS
from mammobench.core.words import plural

from .shipped import provenance
from .spec import Asked, Part, Study, cells, points
from .spread import baseline, per_split

FOLDS = 5
FIVE_FOLDS = Protocol("kfold", FOLDS)
SIDES = ("published", "rerun")
FOLD_COLUMNS = {side: [f"{side}_fold_{fold}" for fold in range(1, FOLDS + 1)] for side in SIDES}
COLUMNS = [
    *("table", "task", "method", "reducer", "classifier"),
    *(
        column
        for side in SIDES
        for column in (
            *FOLD_COLUMNS[side],
            *(f"{side}_{end}" for end in ("mean", "baseline", "gain", "rank")),
        )
    ),
    *("rerun_dataset", "rerun_grouped", "note"),
]
NOT_THE_PAPERS = (
    "These ROIs are not the paper's, and have their own share of the disease, so only the ranking and "
    "the gain over the baseline can be compared."
)


Pair = tuple[str, str]  # a reducer and a classifier


@dataclass(frozen=True, kw_only=True)
class Lineup:
    """The methods that a paper compares, and what it gave them. A rerun with anything else says so."""

    methods: tuple[Pair, ...]
    later: tuple[Pair, ...]  # those that today's practice adds
    counts: Mapping[str, int | None]  # of features, by reducer
    params: Mapping[str, float]

    def under(self, practice: str) -> tuple[Pair, ...]:
        return (*self.methods, *self.later) if practice == "today" else self.methods

    def parts(self, rois: Dataset, practice: str) -> list[Part]:
        """A grid for the reducers that share their classifiers. The catalogue's defaults are the paper's."""
        methods, grids = self.under(practice), defaultdict(list)
        for reducer in dict(methods):
            grids[tuple(second for first, second in methods if first == reducer)].append(reducer)
        settings = [
            {"reducers": first, "classifiers": second, "groups": False} for second, first in grids.items()
        ]
        return [Part(f"grid {at}", lambda: rois, each, {"groups": True}) for at, each in enumerate(settings)]

    def grid(self, practice: str) -> Settings:
        """The one comparison that holds all its methods, and a few other pairings of their parts."""
        reducers, classifiers = zip(*self.under(practice), strict=True)
        return Settings.of(reducers=reducers, classifiers=classifiers, groups=practice == "today")

    def has(self, each: Combination) -> bool:
        return each.n_features == self.counts.get(each.reducer.name, each.n_features) and all(
            each.params.get(name, wanted) == wanted for name, wanted in self.params.items()
        )


@dataclass(frozen=True, eq=False)
class FoldTable:
    name: str
    task: str
    baseline: float  # what always giving the commoner answer scores on the paper's ROIs
    stand_in: str  # the saved comparison that stands in for them
    lineup: Lineup
    # Published accuracies in per cent, in the line-up's order: five folds, then the printed average.
    rows: tuple[tuple[float, ...], ...]

    def shipped(self) -> list[Results]:
        """Empty if there is no such saved comparison. A damaged one raises `InputError`."""
        return [saved.read_listed(path) for path in saved.saved_files() if path.stem == self.stand_in][:1]


@dataclass(frozen=True, eq=False, kw_only=True)
class RoiStudy(Study):
    tables: tuple[FoldTable, ...]

    def rerun(self, asked: Asked) -> tuple[list[pd.DataFrame], list[Results]]:
        if asked.save or (asked.rerun and not asked.rois):
            raise InputError(
                f"{self.name} reruns on a set of ROIs: name one with `rois=`. "
                "To save such a comparison, use mammobench run `save=`."
            )
        runs, tables = self._results(asked), []
        asked.tell(*self.introduction(asked.practice), NOT_THE_PAPERS)
        for table, found in runs.items():
            tables.append(rows := beside(table, found, asked.practice))
            asked.tell("", f"{table.name}: {table.task}")
            if found:
                whose = ", ".join([describe(found[0].cohort), *conditions(found[0])])
                asked.tell(f"{whose}.", *filter(None, [provenance(found)]))
            else:
                asked.tell(f"There is no saved comparison {table.stand_in}. Name a set of ROIs with `rois=`.")
            said = summary(rows)
            asked.tell(f"{said.answer} {said.lead}", readable(rows))
        return tables, [results for found in runs.values() for results in found]

    def _results(self, asked: Asked) -> dict[FoldTable, list[Results]]:
        """On the user's ROIs, of each table whose task they allow."""
        wanted = [table for table in self.tables if asked.task in (None, table.task)]
        if not asked.rois:
            return {table: table.shipped() for table in wanted}
        parts, problem = {}, None
        for table in wanted:
            try:
                parts[table] = table.lineup.parts(asked.rois(table.task), asked.practice)
            except InputError as error:
                problem = error
        if not parts:
            raise InputError(f"`rois=` takes a set of ROIs, such as {CBIS_NAME}. {problem}")
        if problem:
            asked.tell(f"One table is left out. {problem}")
        return {table: list(asked.fit(each).values()) for table, each in parts.items()}


def beside(table: FoldTable, runs: Sequence[Results], practice: str) -> pd.DataFrame:
    """A row for each method. `runs` may hold any of them, or be empty. Ranks are among the paper's own."""
    published = dict(zip(table.lineup.methods, np.round(np.array(table.rows) / 100, 3), strict=True))
    rows = []
    for method in table.lineup.under(practice):
        row: dict[str, Any] = {"table": table.name, "task": table.task, "method": _label(*method)}
        row |= {"reducer": method[0], "classifier": method[1]} | _rerun(runs, method, table.lineup)
        if method in published:
            row |= dict(zip([*FOLD_COLUMNS["published"], "published_mean"], published[method], strict=True))
            row["published_baseline"] = table.baseline
        rows.append(row)
    found = pd.DataFrame(rows, columns=COLUMNS)
    in_paper = found["published_mean"].notna()
    for side in SIDES:
        found[f"{side}_gain"] = found[f"{side}_mean"] - found[f"{side}_baseline"]
        ranks = found.loc[in_paper, f"{side}_mean"].rank(ascending=False, method="min")
        found[f"{side}_rank"] = ranks.astype("Int64")
    return found


def _label(reducer: str, classifier: str) -> str:
    return " + ".join(catalogue.method(name).label for name in (reducer, classifier) if name != "none")


def _rerun(runs: Sequence[Results], method: Pair, lineup: Lineup) -> dict[str, Any]:
    found = [
        (results, outcome)
        for results in runs
        for outcome in results.outcomes
        if outcome.combination.names == method
        and not outcome.elsewhere
        and outcome.combination.protocol == FIVE_FOLDS
    ]
    if not found:
        return {"note": "No five-fold result for this method."}
    results, outcome = min(found, key=lambda pair: not lineup.has(pair[1].combination))
    if outcome.status != "ok":
        return {"note": outcome.note or "Not computed yet."}
    folds = per_split(results, outcome, "accuracy")
    return dict(zip(FOLD_COLUMNS["rerun"], folds, strict=True)) | {
        "rerun_mean": folds.mean(),
        "rerun_baseline": baseline(results, FIVE_FOLDS, "accuracy"),
        "rerun_dataset": results.cohort.name,
        "rerun_grouped": results.cohort.has_repeated_patients and results.settings.groups,
        "note": "" if lineup.has(outcome.combination) else "Run with other settings than the paper's.",
    }


def summary(found: pd.DataFrame) -> Headline:
    """Of `beside`'s table."""
    task, paper = found["task"].iloc[0], found.loc[found["published_mean"].idxmax()]
    theirs = f"the paper's best, {paper['method']}, gains {_points(paper['published_gain'])}"
    done = found.dropna(subset="rerun_mean")
    if done.empty:
        return Headline(f"There is no rerun for {task} yet; over its baseline, {theirs}.", "")
    best, both = done.loc[done["rerun_mean"].idxmax()], done.dropna(subset="published_mean")
    tied = np.isclose(done["rerun_mean"], best["rerun_mean"]).sum()
    if tied > 1:
        answer = f"{best['method']} shares the lead on {task} with {plural(tied - 1, 'other')} here"
    elif best["method"] == paper["method"]:
        answer = f"{best['method']} leads on {task} here as in the paper"
    else:
        answer = f"{best['method']} leads on {task} here, where the paper has {paper['method']}"
    sentences = [
        f"It scores {METRICS['accuracy'].show(best['rerun_mean'])}, a gain of {_points(best['rerun_gain'])} "
        f"over always giving the commoner answer; {theirs}."
    ]
    if len(both) and pd.isna(best["published_mean"]):
        first = both.loc[both["rerun_mean"].idxmax()]
        sentences.append(
            f"None of the paper's own methods beats {first['method']}, at {first['rerun_mean']:.1%}."
        )
    if both["rerun_mean"].nunique() > 2:
        agreement = both["published_mean"].rank().corr(both["rerun_mean"].rank())
        sentences.append(
            f"Over {len(both)} methods, the two rankings correlate at {agreement:.2f} (1 is the same order, "
            "0 unrelated).".replace("at -", "at −")
        )
    if len(done) < len(found):
        answer = f"Of the {plural(len(done), 'method')} with a result, {answer}"
    return Headline(f"{answer}.", " ".join(sentences))


def _points(gain: float) -> str:
    return f"{100 * gain:.1f} points".replace("-", "−")


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """Of `beside`'s table."""
    columns, sides = {"Method": table["method"]}, dict(zip(SIDES, ("Published", "Our"), strict=True))
    for side, who in sides.items():
        columns[f"{who} folds, %"] = [
            " ".join(f"{100 * fold:.1f}" for fold in row) if pd.notna(row).all() else "–"
            for row in table[FOLD_COLUMNS[side]].to_numpy(float)
        ]
    for name, spell in (("mean", "{:.1%}".format), ("gain", points), ("rank", "{:.0f}".format)):
        columns |= {f"{who} {name}": cells(table[f"{side}_{name}"], spell) for side, who in sides.items()}
    return pd.DataFrame(columns | ({"Note": table["note"]} if table["note"].any() else {}))
