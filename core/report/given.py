"""What the methods section says of scores and splits that came with the data."""

import numpy as np

from mammobench.core.analysis.compare.headline import case_noun, judged_noun
from mammobench.core.engine.results import Results
from mammobench.core.stats.resampling import RESAMPLES
from mammobench.core.words import plural


def scores(results: Results) -> list[str]:
    rows = {each.elsewhere.explanation: each for each in results.finished() if each.elsewhere}
    # A reference's note counts the cases that lack it.
    return [f"{words} {each.note * (not each.competes)}".strip() for words, each in rows.items()]


def reference_test(results: Results) -> list[str]:
    references = [each for each in results.finished() if not each.competes]
    if not references or len(references) == len(results.finished()):
        return []
    return [
        f"The best method was compared with the reference on the {judged_noun(results.cohort)}s that had "
        "both, by a two-sided paired test whose critical value allows for the number of methods (the largest "
        f"standardised difference in {RESAMPLES:,} bootstrap resamples of patients).",
    ]


def splits(results: Results) -> list[str]:
    ((protocol, each),) = results.splits.items()
    by, noun = protocol.by, case_noun(results.cohort)
    assert by
    if protocol.is_given:
        sentences = [
            f"The data were divided as given by the column “{by.column}”: each method was fitted once, on "
            f"{plural(len(each[0].train), noun)}, "
            f"{'those marked for validation included, ' * by.has_validation}"
            f"and tested on {len(each[0].test):,} others of the same dataset."
        ]
    else:
        sizes = dict.fromkeys(f"{end(len(split.test) for split in each):,}" for end in (min, max))
        sentences = [
            f"Performance was estimated by leave-one-group-out cross-validation: each of {len(each)} "
            f"values of “{by.column}” ({' to '.join(sizes)} {noun}s) was tested in turn, by models fitted on "
            "all the others.",
            "The intervals describe new patients of these groups, and not a new group.",
        ]
    if lopsided := sum(np.ptp(results.cohort.truth[split.test]) == 0 for split in each):
        sentences.append(f"There was no AUC in {plural(lopsided, 'test set')} of one class.")
    if by.unplaced:
        sentences.append(f"We excluded {plural(by.unplaced, noun)} with no value of “{by.column}”.")
    seen = f"{plural(by.seen, f'test {noun}')} whose patients were in the training part too"
    if by.seen:
        kept = f"We did not exclude {seen}, which can inflate performance."
        return [*sentences, f"We excluded {seen}." if results.settings.groups else kept]
    if results.cohort.groups is None:
        return [*sentences, "Without patient identifiers, an overlap of patients could not be ruled out."]
    return [*sentences, "No patient was on both sides of a split."]
