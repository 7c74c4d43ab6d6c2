"""The report's part on what the models lean on. It alone needs more fits."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mammobench.core.analysis.compare.headline import Headline
from mammobench.core.analysis.compare.leaderboard import finished_rows
from mammobench.core.analysis.inspect import equation, importance
from mammobench.core.analysis.inspect.refits import Finish, is_table, plan_behind
from mammobench.core.data.dataset import Dataset
from mammobench.core.engine.batching import cold_seconds
from mammobench.core.engine.looks.importance import IMPORTANCE
from mammobench.core.engine.plan import Plan
from mammobench.core.engine.results import Results
from mammobench.core.errors import InputError
from mammobench.core.plots.learned import MOST_BARS, importance_bars
from mammobench.core.words import plural

from .cases import are_few
from .figures import Exhibit
from .table import Plain

UNASKED_SECONDS = 120  # estimated from cold on one core, so that no report depends on what was stored


@dataclass(frozen=True)
class Importance:
    said: Headline
    figure: Exhibit | None = None
    table: Plain | None = None
    method: str = ""  # for the methods section


@dataclass(frozen=True)
class Formula:
    about: str
    table: Plain | None = None
    text: str = ""
    method: str = ""


def why(
    results: Results, table: pd.DataFrame, finish: Finish | None, at_any_cost: bool
) -> tuple[Importance | None, Formula | None]:
    """Of the best fitted method in one protocol's leaderboard, and of its best logistic model."""
    fitted = [place for place in finished_rows(table).index if not results.outcomes[place].elsewhere]
    if not (finish and fitted and is_table(results.cohort)):
        return None, None
    plan, labels = plan_behind(results), table["method"]
    shuffling = plan.closer_look([results.outcomes[fitted[0]].combination], IMPORTANCE, None)
    if at_any_cost or _seconds(shuffling) <= UNASKED_SECONDS:
        found = _importance(finish(shuffling), labels[fitted[0]], table.loc[fitted[0], "auc_low"])
    else:
        advice = "Ask for the importance together with the report, and it is included."
        found = Importance(Headline("Importance was left out, since it would take minutes.", advice))
    if (place := equation.best_with_equation(results, table)) is None:
        return found, None
    final = finish(equation.equation_plan(plan, results.outcomes[place].combination))
    return found, _formula(final, labels[place])


def _seconds(plan: Plan) -> float:
    looks = [*plan.units.values(), *(search.typical for search in plan.later)]
    return cold_seconds([unit for unit in looks if unit.look])


def _importance(looked: Results, label: str, auc_low: float) -> Importance:
    assert isinstance(looked.cohort, Dataset)
    rows = importance.importance_table(looked.cohort, looked.outcomes[0], label)
    said = importance.importance_headline(rows, auc_low)
    if rows["note"].iloc[0]:
        return Importance(said)
    over, shuffles = importance.spread_in_words(rows), rows["shuffles"].iloc[0]
    most = f" These are the first {MOST_BARS} of {len(rows):,} predictors." * (len(rows) > MOST_BARS)
    what = f"How far the held-out AUC of {label} falls when a predictor is shuffled."
    what = f"{what} {importance.by_case(looked.cohort)}".strip()
    words = f"{what} A bar is the mean of the {over}, and its line is their range.{most}"
    return Importance(
        said,
        Exhibit("importance", words, importance_bars(rows)),
        Plain(
            f"{what} The spread is over the {over}, and is no confidence interval.{most}",
            importance.printed_importance(rows.head(MOST_BARS)),
        ),
        f"The importance of each predictor to {label} was the fall in the AUC when it was permuted "
        f"among the test cases, averaged over {shuffles} permutations in each test set. A categorical "
        "predictor was permuted as a whole.",
    )


def _formula(final: Results, label: str) -> Formula:
    try:
        found = equation.equation_of(final, label)
    except InputError as error:
        return Formula(str(error))
    dataset = final.cohort
    assert isinstance(dataset, Dataset)
    train = final.splits[final.outcomes[0].combination.protocol][0].train

    def rests_on_few(feature: str, category: str) -> bool:
        place = dataset.feature_names.index(feature)
        cells = dataset.features[:][train, place]
        marks = cells == dataset.categories[place].index(category) if category else ~np.isnan(cells)
        return are_few(dataset, train[marks])

    shown = found.terms.copy()
    few = np.array(list(map(rests_on_few, shown["feature"], shown["category"])))
    shown.loc[few, ["sd", "odds_ratio_per_sd", "fills_gap"]] = np.nan
    shown = shown[~(rare := few & (shown["category"] != ""))]
    about = found.about
    if rare.any():
        about += (
            f" Left out of the table and the equation: {plural(rare.sum(), 'category', 'categories')} of "
            "too few patients to name. The Inspect page and the API have them."
        )
    if shown.empty:
        return Formula(about)
    caption = (
        f"Penalised odds ratios of {label} for “{dataset.positive}”. A number's is for one of its own units, "
        "and for one standard deviation (SD). A category's is against the commonest."
    )
    method = (
        f"The odds ratios come from a final fit of {label} by the same steps, on all the cases that could "
        "train it. Its coefficients were converted to the predictors' own units."
    )
    return Formula(about, Plain(caption, equation.printed_terms(shown)), found.text(shown), method)
