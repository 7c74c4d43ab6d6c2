"""From finished results back to their plan, for what only a fitted model can tell."""

from collections.abc import Callable

from mammobench.core.data.dataset import Cohort, Dataset
from mammobench.core.engine.experiment import Experiment
from mammobench.core.engine.plan import Plan
from mammobench.core.engine.results import Results
from mammobench.core.errors import InputError

Finish = Callable[[Plan], Results]  # has the workers make a plan's fits, and waits for them


def is_table(cohort: Cohort) -> bool:
    """Whether its columns are at hand."""
    return isinstance(cohort, Dataset) and cohort.kind == "table"


def require_table(cohort: Cohort, what: str) -> Dataset:
    if cohort.kind != "table":
        raise InputError(f"{what} is about a table's columns, and {cohort.label} holds images.")
    if not isinstance(cohort, Dataset):
        raise InputError(
            f"{what} comes from fitting again, which needs the data. A saved comparison has only scores."
        )
    return cohort


def plan_behind(results: Results) -> Plan:
    assert isinstance(results.cohort, Dataset)
    return Plan(Experiment(results.cohort, results.settings))
