"""Checks for what would make a comparison mislead. Each is one file with a `check` function."""

from mammobench.core.data.dataset import Dataset

from . import conflicting_labels, duplicates, giveaway_column, tiny_class, unknown_patients
from .finding import Finding

__all__ = ["Finding", "run_checks"]

_CHECKS = (giveaway_column, tiny_class, conflicting_labels, duplicates, unknown_patients)


def run_checks(dataset: Dataset) -> list[Finding]:
    """The gravest first. An empty list means that nothing was found."""
    return [finding for module in _CHECKS for finding in module.check(dataset)]
