"""Which columns a method leans on: how far its held-out AUC falls when each is shuffled."""

import numpy as np
import pandas as pd

from mammobench.core.analysis.compare.headline import Headline
from mammobench.core.analysis.compare.leaderboard import NAMING, finished_rows, identify
from mammobench.core.analysis.compare.second_file import require_outcomes
from mammobench.core.data.dataset import Cohort, Dataset
from mammobench.core.engine.looks.importance import IMPORTANCE
from mammobench.core.engine.pipeline import evenly_spaced
from mammobench.core.engine.results import Outcome, Results
from mammobench.core.words import plural

from .refits import Finish, plan_behind, require_table

COLUMNS = [
    *(*NAMING, "method", "feature", "importance", "sd", "least", "greatest", "splits", "shuffles"),
    *("correlated_with", "correlation", "note"),
]
STRONG = 0.7  # a correlation
MOST_MATCHED = 300  # of a method's columns, from the most important, get their closest other column
MOST_CASES = 5000  # for the correlations
FEWEST_IN_A_LEVEL = 10  # two rarer categories can match by chance


def check_importance(cohort: Cohort) -> Dataset:
    require_outcomes(cohort, "Importance")
    return require_table(cohort, "Importance")


def importances(results: Results, table: pd.DataFrame, finish: Finish) -> pd.DataFrame:
    """Of every row of this leaderboard that was fitted here, in its order."""
    dataset = check_importance(results.cohort)
    labels = {
        results.outcomes[place].combination: label
        for place, label in finished_rows(table)["method"].items()
        if not results.outcomes[place].elsewhere
    }
    plan = plan_behind(results).closer_look(labels, IMPORTANCE, None)
    looked = {each.combination: each for each in finish(plan).outcomes}
    parts = [importance_table(dataset, looked[each], label) for each, label in labels.items()]
    return pd.DataFrame([row for part in parts for row in part.to_dict("records")], columns=COLUMNS)


def importance_table(dataset: Dataset, looked: Outcome, label: str) -> pd.DataFrame:
    """A row for each column, the most important first; or one row whose note says why there are none.

    The spread is between the splits or, where there is only one, between its shuffles.
    """
    whose = identify(looked) | {"method": label}
    judged = [drops for fit in looked.fits if not np.isnan(drops := fit.diagnostics["auc_drops"]).any()]
    if not judged:
        note = "No test set holds both classes, so there is no AUC to lower." if looked.fits else looked.note
        return pd.DataFrame([whose | {"note": note}], columns=COLUMNS)
    values = judged[0] if len(judged) == 1 else np.column_stack([drops.mean(axis=1) for drops in judged])
    order = np.argsort(-values.mean(axis=1), kind="stable")
    values = values[order]
    table = pd.DataFrame(
        {
            "feature": np.array(dataset.feature_names, object)[order],
            "importance": values.mean(axis=1),
            "sd": values.std(axis=1, ddof=1),
            "least": values.min(axis=1),
            "greatest": values.max(axis=1),
        }
    ).join(_closest(dataset, order[:MOST_MATCHED]))
    shuffles = min(drops.shape[1] for drops in judged)
    return table.assign(**whose, splits=len(judged), shuffles=shuffles, note="")[COLUMNS]


def _closest(dataset: Dataset, columns: np.ndarray) -> pd.DataFrame:
    """For each, the other column with the greatest absolute rank correlation. A category has its levels'."""
    cells = dataset.features[evenly_spaced(len(dataset), MOST_CASES)]
    numbers = [place for place in range(cells.shape[1]) if place not in dataset.categories]
    levels = [
        (place, np.where(np.isnan(cells[:, place]), np.nan, cells[:, place] == code))
        for place, names in dataset.categories.items()
        for code in range(len(names))
        if (cells[:, place] == code).sum() >= FEWEST_IN_A_LEVEL
    ]
    source = np.array([*numbers, *(place for place, _ in levels)], int)
    ranks = pd.DataFrame(np.column_stack([cells[:, numbers], *(marks for _, marks in levels)])).rank()
    centred = (ranks - ranks.mean()).fillna(0).to_numpy()
    scaled = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-12)
    found = []
    for column in columns:
        r = np.abs(scaled[:, source == column].T @ scaled).max(axis=0, initial=0) * (source != column)
        found.append((dataset.feature_names[source[r.argmax()]], r.max()) if r.any() else ("", np.nan))
    return pd.DataFrame(found, columns=["correlated_with", "correlation"])


def drop(value: float) -> str:
    return f"{round(value, 3) + 0:.3f}".replace("-", "−")


def spread_in_words(table: pd.DataFrame) -> str:
    """What one method's spread is taken over: "5 splits", or "10 shuffles"."""
    first = table.iloc[0]
    return plural(first["splits"], "split") if first["splits"] > 1 else plural(first["shuffles"], "shuffle")


def by_case(cohort: Cohort) -> str:
    """What must be said where the leaderboard judges something larger than a case."""
    return f"It is the AUC of single cases, and not by “{cohort.unit}”." if cohort.unit else ""


def importance_headline(table: pd.DataFrame, auc_low: float) -> Headline:
    """Of one method's table, and the lower end of its AUC's interval."""
    first = table.iloc[0]
    if first["note"]:
        return Headline(f"The importance of {first['method']}'s columns is unknown.", first["note"])
    if auc_low <= 0.5:  # among many columns of noise, some always seem to matter
        return Headline(
            f"{first['method']} cannot be told from guessing, so no column is shown to matter.",
            "Its AUC's interval reaches 0.5, so the differences between columns may be luck.",
        )
    each = "split" if first["splits"] > 1 else "shuffle"
    if (steady := table[table["least"] > 0]).empty:
        answer = f"{first['method']} leans on no single column."
        sentences = [f"None lowers its AUC in every {each}."]
    else:
        top = steady.iloc[0]
        how = "most" if top["feature"] == first["feature"] else "most steadily"
        answer = f"{first['method']} leans {how} on “{top['feature']}”."
        lower = f"{len(steady):,} of the {len(table):,} columns lower{'s' * (len(steady) == 1)}"
        sentences = [
            f"Shuffling it among the test cases lowers the AUC by {drop(top['importance'])} "
            f"({drop(top['least'])} to {drop(top['greatest'])} over the {spread_in_words(table)}).",
            f"{lower} it in every {each}." * (len(table) > 1),
        ]
    luck = "With one test set, the spread leaves out the luck of its patients." * (each == "shuffle")
    return Headline(answer, " ".join(filter(None, [*sentences, luck, _about_correlation(table)])))


def _about_correlation(table: pd.DataFrame) -> str:
    if (known := table.dropna(subset="correlation")).empty:
        return ""
    if (strong := known[known["correlation"] >= STRONG]).empty:
        pair = known.loc[known["correlation"].idxmax()]
        return (
            f"Correlated columns share or hide their importance. The closest pair here is "
            f"“{pair['feature']}” and “{pair['correlated_with']}” (correlation {pair['correlation']:.2f})."
        )
    pair = strong.iloc[0]
    return (
        f"{plural(len(strong), 'column is', 'columns are')} strongly correlated with another, such as "
        f"“{pair['feature']}” with “{pair['correlated_with']}” ({pair['correlation']:.2f}). Such columns "
        "stand in for each other, so a low value does not show that one is useless."
    )


def printed_importance(table: pd.DataFrame) -> pd.DataFrame:
    """Of one method's table, as the report shows it."""
    rows = [
        {
            "Predictor": row.feature,
            "Fall in AUC": drop(row.importance),
            "SD": drop(row.sd),
            "Range": f"{drop(row.least)} to {drop(row.greatest)}",
            "Most correlated with": f"{row.correlated_with} ({row.correlation:.2f})"
            if row.correlation > 0
            else "–",
        }
        for row in table.itertuples()
    ]
    return pd.DataFrame(rows)
