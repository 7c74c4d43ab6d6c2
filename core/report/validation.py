"""How the cases were split, in the words of a methods section."""

from collections.abc import Iterable

from mammobench.core.engine.results import Results
from mammobench.core.words import plural


def listed(items: Iterable[str], last: str = "and") -> str:
    words = list(items)
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def validation(results: Results) -> list[str]:
    return _external(results) if results.cohort.has_own_split else [_scheme(results), _grouping(results)]


def _scheme(results: Results) -> str:
    settings, first = results.settings, next(iter(results.splits))

    def each(values: Iterable[float | None], pattern: str) -> str:
        return listed(dict.fromkeys(pattern.format(value) for value in values))

    if first.scheme == "kfold":
        how = f"stratified {each((p.folds for p in results.splits), '{}-fold')} cross-validation"
    elif first.scheme == "holdout":
        sizes = each((100 * (p.test_size or 0) for p in results.splits), "{:g}%")
        how = f"a stratified random hold-out of {sizes} of the {_unit(results)}s"
    else:
        resamples = plural(settings.n_repeats, "stratified bootstrap resample")
        how = f"{resamples}, each tested on the {_unit(results)}s that it left out"
    if first.scheme != "bootstrap" and first.repeats > 1:
        how += f", repeated {first.repeats} times"
    if any(protocol.train_fraction < 1 for protocol in results.splits):
        shares = each((100 * p.train_fraction for p in results.splits), "{:g}%")
        how += f", training on {shares} of each training part"
    return f"Performance was estimated by {how}, with the same splits for every method."


def _unit(results: Results) -> str:
    return "patient" if results.cohort.has_repeated_patients and results.settings.groups else "case"


def _grouping(results: Results) -> str:
    if results.cohort.groups is None:
        return "Patients were not identified, so every case was treated as independent."
    if not results.cohort.has_repeated_patients:
        return "Each patient contributed one case."
    if results.settings.groups:
        return "All cases of a patient were kept on the same side of every split."
    return "Cases of one patient could fall on both sides of a split, which can inflate performance."


def _external(results: Results) -> list[str]:
    second, ((split,),) = results.cohort.second, results.splits.values()
    assert second
    sentences = [
        f"Each method was fitted once, on {len(split.train):,} development cases, and applied unchanged "
        f"to {len(split.test):,} external cases."
    ]
    if second.seen:
        seen = f"{plural(len(second.seen), 'external case')} whose patients were in the development data too"
        kept = f"We did not exclude {seen}, which can inflate performance."
        sentences.append(f"We excluded {seen}." if results.settings.groups else kept)
    elif second.ids_compared:
        sentences.append("No patient identifier occurred in both.")
    if not second.ids_compared:
        sentences.append(
            "Without patient identifiers in both, an overlap of patients could not be ruled out."
        )
    return sentences
