"""What to call a combination, in words and in exports."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from mammobench.core.engine.combinations import Combination, assignments
from mammobench.core.engine.results import COLUMNS, Elsewhere, Outcome
from mammobench.core.methods import catalogue
from mammobench.core.methods.spec import Choice
from mammobench.core.words import columns_in_words, plural, spell

MAJORITY = "majority"


def params_text(combination: Combination) -> str:
    """For a tuned row, the lists that were searched come first."""
    lists = {name: ",".join(map(spell, values)) for name, values in combination.space}
    return assignments(lists | combination.params)


def choices_text(outcome: Outcome) -> str:
    """What tuning chose, the commonest first: "knn.neighbours=5 (3 splits) | knn.neighbours=3 (2 splits)"."""
    counts = Counter(assignments(fit.chosen) for fit in outcome.fits if fit.chosen)
    return " | ".join(
        text + f" ({plural(count, 'split')})" * (len(counts) > 1) for text, count in counts.most_common()
    )


def varied_params(combinations: Iterable[Combination]) -> set[str]:
    """The parameters that tell apart rows with the same reducer and classifier."""
    seen = defaultdict(set)
    for each in combinations:
        for name, value in each.params.items():
            seen[each.reducer.name, each.classifier.name, name].add(value)
    return {name for (_, _, name), values in seen.items() if len(values) > 1}


def reducer_label(combination: Combination, varied: set[str], sized: bool = True) -> str:
    """Such as "PCA (5)", or "PCA (90% of variance)"."""
    entry = catalogue.reducer(combination.reducer.name)
    details = [str(combination.n_features)] if combination.n_features else []
    if (size := combination.reducer.params.get(entry.replaces_count or "", "off")) != "off":
        details.append(entry.size_words(size))
    return _label(combination.reducer, details if sized else [], varied - {*catalogue.SIZE_PARAMS})


def classifier_label(combination: Combination, varied: set[str]) -> str:
    return _label(combination.classifier, [], varied) + _with_added(combination)


def method_label(combination: Combination, varied: set[str], sized: bool = True) -> str:
    classifier = classifier_label(combination, varied)
    if not catalogue.reducer(combination.reducer.name).reduces:
        return classifier
    return f"{reducer_label(combination, varied, sized)} + {classifier}"


def unfused(combination: Combination) -> Combination:
    """A fused row under its method's own label. Any other row is as it was."""
    choice = combination.classifier
    if not (isinstance(choice, Elsewhere) and choice.added):
        return combination
    return replace(combination, classifier=replace(choice, added=""))


def _with_added(combination: Combination) -> str:
    """Such as " with BI-RADS and age", of a fused row."""
    choice = combination.classifier
    if isinstance(choice, Elsewhere) and choice.added and choice.name != COLUMNS:
        return f" with {columns_in_words(choice.added.split(','))}"
    return ""


def _label(choice: Choice, details: list[str], varied: set[str]) -> str:
    entry = choice if isinstance(choice, Elsewhere) else catalogue.method(choice.name)
    details = details + [
        f"{' '.join(name.replace('_', ' ').split())} {spell(value)}"
        for name, value in choice.items
        if f"{choice.name}.{name}" in varied
    ]
    return f"{entry.label} ({', '.join(details)})" if details else entry.label
