"""The columns that a request gives another job than predicting."""

from mammobench.core.data.columns import find_column, set_aside, with_suffix
from mammobench.core.data.dataset import Dataset
from mammobench.core.data.reading import NONE
from mammobench.core.data.units import with_unit

from .settings import Settings


def apply(dataset: Dataset, settings: Settings) -> tuple[Dataset, Settings]:
    """The dataset without them among its predictors, and the settings with each under its own heading."""
    reasons, named = {}, dict[str, object]()
    if (reference := settings.reference or dataset.reference) and reference != NONE:
        typed, cut = with_suffix(dataset, reference)
        column = find_column(dataset, typed, "reference")
        reasons[column], named["reference"] = "the reference", column + f":{cut}" * bool(cut)
    if settings.split_by:
        named["split_by"] = column = find_column(dataset, settings.split_by, "split_by")
        reasons[column] = "gives the splits"
    named["add"] = added = [find_column(dataset, typed, "add") for typed in settings.add]
    reasons |= dict.fromkeys(added, "added to the methods' scores")
    dataset = with_unit(dataset, settings.unit)
    if dataset.unit:
        named["unit"], reasons[dataset.unit] = dataset.unit, "says which cases share a verdict"
    return set_aside(dataset, reasons), settings.but(**named)
