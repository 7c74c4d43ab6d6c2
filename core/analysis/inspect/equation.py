"""A logistic model's odds ratios and equation, in the columns' own units."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mammobench.core.analysis.compare.headline import case_noun
from mammobench.core.analysis.compare.tuning import short
from mammobench.core.data.dataset import Dataset
from mammobench.core.engine.combinations import Combination
from mammobench.core.engine.looks.equation import EQUATION, MOST_TERMS
from mammobench.core.engine.plan import Plan
from mammobench.core.engine.results import Outcome, Results
from mammobench.core.errors import InputError
from mammobench.core.methods import catalogue
from mammobench.core.methods.spec import Params
from mammobench.core.words import listed, plural, spell, three_digits

from .refits import Finish, plan_behind, require_table

COLUMNS = [
    "feature",
    "category",
    "versus",
    "coefficient",
    "odds_ratio",
    "sd",
    "odds_ratio_per_sd",
    "fills_gap",
]


@dataclass(frozen=True, eq=False)
class Equation:
    """The log-odds of the disease are `intercept` plus each term's coefficient times its value."""

    method: str
    positive: str
    intercept: float
    terms: pd.DataFrame  # a row for each number and each category; a category's value is 1 or 0
    calibration: list[float] | None  # the slope and intercept of the curve that follows
    threshold: float
    about: str  # what it was fitted on, and how to read it

    def __repr__(self) -> str:
        return f"{self.text()}\n\n{self.about}"

    def text(self, terms: pd.DataFrame | None = None) -> str:
        """With all its terms, or these."""
        terms = self.terms if terms is None else terms
        lines = [f"log-odds = {_number(self.intercept)}"]
        for term in terms[terms["coefficient"] != 0].itertuples():
            value = f"[{term.feature} is {term.category}]" if term.category else term.feature
            lines.append(f"    {_signed(term.coefficient)} × {value}")
        risk = f"risk of “{self.positive}”"
        if not self.calibration:
            lines.append(f"{risk} = 1 / (1 + exp(−log-odds))")
        else:
            slope, shift = self.calibration
            lines += [
                "p = 1 / (1 + exp(−log-odds))",
                f"calibrated log-odds = {_number(slope)} × ln((p + 0.001) / (1.001 − p)) {_signed(shift)}",
                f"{risk} = 1 / (1 + exp(−calibrated log-odds))",
            ]
        return "\n".join([*lines, f"positive if the risk is above {max(self.threshold, 0):.4g}"])


def _number(value: float) -> str:
    return f"{value:.6g}".replace("-", "−")


def _signed(value: float) -> str:
    return f"{'−' if value < 0 else '+'} {_number(abs(value))}"


def has_equation(outcome: Outcome) -> bool:
    if outcome.status != "ok" or outcome.elsewhere:
        return False
    return catalogue.classifier(outcome.combination.classifier.name).logistic


def equation_plan(plan: Plan, combination: Combination) -> Plan:
    return plan.on_all_cases(combination).closer_look([combination], EQUATION)


def best_with_equation(results: Results, table: pd.DataFrame) -> int | None:
    """Its place in the results. A model of the columns themselves goes before one behind a reducer."""
    places = [each for each in table.index if each >= 0 and has_equation(results.outcomes[each])]

    def is_reduced(place: int) -> bool:
        entry = catalogue.reducer(results.outcomes[place].combination.reducer.name)
        return entry.reduces and not entry.selects

    return min(places, key=is_reduced, default=None)


def fitted_equation(results: Results, table: pd.DataFrame, finish: Finish) -> Equation:
    """Of the best logistic model in these rows of the leaderboard."""
    require_table(results.cohort, "The equation")
    if (place := best_with_equation(results, table)) is None:
        raise InputError(
            "Only logistic regression and the elastic net have odds ratios. Run or name one of them."
        )
    final = equation_plan(plan_behind(results), results.outcomes[place].combination)
    return equation_of(finish(final), table.loc[place, "method"])


def equation_of(final: Results, label: str) -> Equation:
    """Of the results of an `equation_plan`."""
    dataset, looked = final.cohort, final.outcomes[0]
    assert isinstance(dataset, Dataset)
    if not looked.fits:
        raise InputError(f"{label} could not be fitted on all the cases. {looked.note}")
    arrays = (fit := looked.fits[0]).diagnostics
    if "coefficients" not in arrays:
        raise InputError(
            f"{label} has no equation to show: it is not a plain sum of 1 to {MOST_TERMS} of the table's "
            "columns. Use it with no reducer, with PCA, or with one that selects features."
        )
    rows = []
    names = ("term_columns", "term_levels", "term_steps", "term_typical", "coefficients")
    for column, level, sd, typical, coefficient in zip(*(arrays[name] for name in names), strict=True):
        row = {
            "feature": dataset.feature_names[column],
            "category": "",
            "versus": "",
            "coefficient": coefficient,
        }
        if level < 0:
            rows.append(row | {"sd": sd, "fills_gap": typical})
        else:
            levels = dataset.categories[column]
            rows.append(row | {"category": levels[level], "versus": levels[int(typical)]})
    terms = pd.DataFrame(rows, columns=COLUMNS)
    with np.errstate(over="ignore"):  # one unit can be thousands of standard deviations
        terms["odds_ratio"] = np.exp(terms["coefficient"])
    terms["odds_ratio_per_sd"] = np.exp(terms["coefficient"] * terms["sd"])
    intercept, threshold = float(arrays["intercept"][0]), looked.thresholds[0]
    return Equation(
        label, dataset.positive, intercept, terms, fit.calibration, threshold, _about(final, label)
    )


def _about(final: Results, label: str) -> str:
    cohort, looked = final.cohort, final.outcomes[0]
    fit, train = looked.fits[0], final.splits[looked.combination.protocol][0].train
    cases = plural(len(train), "training " * looked.combination.protocol.is_given + case_noun(cohort))

    def spelled(params: Params) -> str:
        used = {name: value for name, value in params.items() if value not in ("none", "off")}
        return listed(f"{short(name)} = {spell(value)}" for name, value in used.items())

    fixed = spelled(looked.combination.params)
    sentences = [
        f"{label} was fitted once more, on all {cases} ({int(cohort.truth[train].sum()):,} labelled "
        f"“{cohort.positive}”){f', with {fixed}' * bool(fixed)}.",
        f"Tuning on inner folds of them chose {spelled(fit.chosen)}." * bool(fit.chosen),
        "The coefficients are penalised, so the odds ratios are shrunk towards 1 and have no intervals.",
        "Each holds the other columns fixed, and none shows a cause.",
    ]
    if fit.calibration:
        slope = f"{fit.calibration[0]:.3g}"
        sentences.append(
            f"They are those before calibration, which multiplies each coefficient by about {slope}."
        )
    return " ".join(filter(None, sentences))


def ratio(value: float) -> str:
    """With enough digits to tell it from 1."""
    if pd.isna(value):
        return "–"
    digits = 3 if value == 1 or abs(value - 1) >= 0.1 else min(8, 2 - int(np.floor(np.log10(abs(value - 1)))))
    return f"{value:#.{digits}g}".rstrip(".")


def printed_terms(terms: pd.DataFrame) -> pd.DataFrame:
    """As the page and the report show them."""

    def short_number(value: float) -> str:
        return "–" if pd.isna(value) else three_digits(value)

    rows = []
    for term in terms.itertuples():
        is_usual = bool(term.category) and term.category == term.versus
        rows.append(
            {
                "Predictor": term.feature + (f": {term.category}" if term.category else ", per unit"),
                "Coefficient": f"{term.coefficient:.4g}".replace("-", "−"),
                "Odds ratio": "1 (reference)" if is_usual else ratio(term.odds_ratio),
                "SD": short_number(term.sd),
                "Odds ratio per SD": ratio(term.odds_ratio_per_sd),
                "A gap counts as": "this category" if is_usual else short_number(term.fills_gap),
            }
        )
    return pd.DataFrame(rows)
