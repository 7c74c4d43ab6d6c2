"""The DDSM tables beside a rerun on other ROIs: ranks and gains over the baseline, with no verdict."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from mammobench.core.analysis.compare.gather import gather, majority
from mammobench.core.analysis.compare.headline import Headline, show
from mammobench.core.analysis.stats.metrics import value
from mammobench.core.engine.combinations import Combination
from mammobench.core.engine.results import Results
from mammobench.core.engine.splits import Protocol
from mammobench.core.methods import catalogue
from mammobench.core.words import plural

from . import ddsm
from .spread import per_split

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


def beside(table: ddsm.FoldTable, runs: Sequence[Results], practice: str) -> pd.DataFrame:
    """A row for each method. `runs` may hold any of them, or be empty. Ranks are among the paper's eleven."""
    published = dict(zip(ddsm.PAPER_METHODS, np.round(np.array(table.rows) / 100, 3), strict=True))
    rows = []
    for method in ddsm.methods(practice):
        row: dict[str, Any] = {"table": table.name, "task": table.task, "method": _label(*method)}
        row |= {"reducer": method[0], "classifier": method[1]} | _rerun(runs, method)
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


def _rerun(runs: Sequence[Results], method: ddsm.Method) -> dict[str, Any]:
    found = [
        (results, outcome)
        for results in runs
        for outcome in results.outcomes
        if (outcome.combination.reducer.name, outcome.combination.classifier.name) == method
        and outcome.combination.protocol == FIVE_FOLDS
    ]
    if not found:
        return {"note": "No five-fold result for this method."}
    results, outcome = min(found, key=lambda pair: not _is_the_papers(pair[1].combination))
    if outcome.status != "ok":
        return {"note": outcome.note or "Not computed yet."}
    folds = per_split(results, outcome, "accuracy")
    return dict(zip(FOLD_COLUMNS["rerun"], folds, strict=True)) | {
        "rerun_mean": folds.mean(),
        "rerun_baseline": value(majority(gather(results, FIVE_FOLDS, [])), "accuracy").item(),
        "rerun_dataset": results.cohort.name,
        "rerun_grouped": results.cohort.has_repeated_patients and results.settings.groups,
        "note": "" if _is_the_papers(outcome.combination) else "Run with other settings than the paper's.",
    }


def _is_the_papers(each: Combination) -> bool:
    return each.n_features == ddsm.PAPER_COUNTS.get(each.reducer.name, each.n_features) and all(
        each.params.get(name, wanted) == wanted for name, wanted in ddsm.PAPER_PARAMS.items()
    )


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
        f"It scores {show('accuracy', best['rerun_mean'])}, a gain of {_points(best['rerun_gain'])} "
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
