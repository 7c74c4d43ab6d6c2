"""What the methods section says of tuning, calibration and the threshold."""

from collections import defaultdict

from mammobench.core.analysis.compare.tuning import tuned_by, tuned_by_in_words
from mammobench.core.engine.experiment import COUNT
from mammobench.core.engine.results import Outcome, Results
from mammobench.core.engine.settings import aim_of
from mammobench.core.engine.splits import INNER_FOLDS
from mammobench.core.methods import catalogue
from mammobench.core.methods.own import Own, own_among
from mammobench.core.words import listed, spell


def sentences(results: Results) -> list[str]:
    settings, finished = results.settings, [each for each in results.finished() if not each.elsewhere]
    tuned = [outcome for outcome in finished if outcome.combination.space]
    said = []
    if tuned or settings.adjusts_on_inner:
        cohort = results.cohort
        apart = cohort.has_repeated_patients and bool(
            settings.groups or cohort.has_own_split or settings.split_by
        )
        said.append(
            f"Each training part was split again into {INNER_FOLDS} stratified inner folds (fewer if a class "
            f"was too small){', with each patient in one fold' * apart}. No choice used the test cases."
        )
    if tuned:
        said += _tuning(results, tuned)
    else:
        said.append(
            "Parameters were fixed, with no nested tuning; each combination of values is reported separately."
        )
    if settings.calibrate:
        said.append(
            "Scores were calibrated by Platt scaling: a logistic curve of the margin or the log-odds, "
            "fitted to the inner held-out scores."
        )
    return [*said, f"A case was called positive when {_threshold(results, finished)}."]


def _tuning(results: Results, tuned: list[Outcome]) -> list[str]:
    by = tuned_by_in_words(tuned_by(results, each) for each in tuned)
    spaces: dict[str, dict[str, None]] = defaultdict(dict)
    for combination in (outcome.combination for outcome in tuned):
        reducer = catalogue.reducer(combination.reducer.name)
        for name, values in combination.space:
            owner, _, short = (f"{reducer.name}.{reducer.counted}" if name == COUNT else name).partition(".")
            owner = reducer.name if owner == reducer.name else combination.classifier.name
            words = short if isinstance(owner, Own) else short.replace("_", " ")
            tried = f"{words} = {listed(map(spell, values), 'or')}"
            spaces[catalogue.method(owner).label][tried] = None
    covered = listed(f"{label} ({'; '.join(lists)})" for label, lists in spaces.items())
    return [
        f"Parameters were tuned by a nested grid search: the candidate with the best mean {by} over the "
        "inner folds, or the first listed among equals, was refitted on the whole training part.",
        f"The search covered {covered}.",
    ]


def _threshold(results: Results, finished: list[Outcome]) -> str:
    threshold = results.settings.threshold
    if isinstance(threshold, str):
        aim, target = aim_of(threshold)
        goal = (
            f"reach a {aim} of {100 * target:g}%" if target else "maximise balanced accuracy (Youden's index)"
        )
        return f"its score exceeded a threshold chosen in each split to {goal} on the inner held-out scores"
    kinds = {outcome.probabilities for outcome in finished}
    cuts = [f"its predicted probability exceeded {spell(0.5 if threshold is None else threshold)}"] * (
        True in kinds
    )
    rule = listed(cuts + ["its margin exceeded 0"] * (False in kinds), "or")
    own = [] if results.settings.adjusts else own_among(each.combination.classifier.name for each in finished)
    labels = listed(dict.fromkeys(each.entry.label for each in own))
    return rule + f" (for {labels}, when the estimator's predict method said so)" * bool(own)
