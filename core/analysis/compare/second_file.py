"""What must be said of a test on a second file."""

from mammobench.core.data.dataset import Cohort
from mammobench.core.engine.results import Results
from mammobench.core.errors import InputError
from mammobench.core.words import plural


def require_outcomes(cohort: Cohort, what: str) -> None:
    if not cohort.has_outcomes:
        raise InputError(
            f"{what} needs outcomes, and none were found in {cohort.files[-1].label}. "
            "Add them as in the first file, or ask only for its scores."
        )


def left_out(cohort: Cohort) -> str:
    """What keeping patients apart does to a second file, if there is one."""
    return (
        f"{plural(len(cohort.second.seen), 'case')} of patients in both files left out"
        if cohort.second
        else ""
    )


def overlap(results: Results) -> str | None:
    """What the two files share, and what was done about it. None if they are known to share nothing."""
    if not (second := results.cohort.second):
        return None
    noun = "identical row" if results.cohort.kind == "table" else "copied image"  # perhaps flipped or re-lit
    shared = [plural(second.shared_patients, "patient")] * bool(second.shared_patients)
    shared += [plural(second.identical_cases, noun)] * bool(second.identical_cases)
    sentences = [f"Found {' and '.join(shared)} in both files."] if shared else []
    cases = f"{plural(len(second.seen), 'case')} of {second.label}"
    if second.seen and not results.cohort.has_outcomes:
        sentences.append(f"The models have seen the patients of {cases}, whose scores will look too good.")
    elif second.seen and results.settings.groups:
        sentences.append(f"The test leaves out {cases}, whose patients the models have seen.")
    elif second.seen:
        sentences.append(f"The test keeps {cases} whose patients the models have seen, which flatters them.")
    elif shared:
        sentences.append("Different patients match about as often within the first file, so they are kept.")
    if not second.ids_compared:
        sentences.append("Without patient ids in both files, shared patients can go unnoticed.")
    return " ".join(sentences) or None
