"""The columns that a request gives another job than predicting."""

from collections.abc import Callable, Mapping
from typing import Any

from mammobench.core.data.columns import find_column, set_aside, with_suffix
from mammobench.core.data.dataset import Dataset
from mammobench.core.data.grades import own_reference
from mammobench.core.data.reading import NONE, Reading
from mammobench.core.data.tables.table import key_of
from mammobench.core.data.units import with_unit
from mammobench.core.errors import Question

from .settings import Settings


def read_beside(
    settings: Settings, asked: Mapping[str, Any], read: Callable[[dict[str, Any]], Dataset]
) -> Dataset:
    """A reference is no predictor, so it may all but give the outcome away. `read` takes changed keywords."""
    try:
        return read({})
    except Question as doubt:
        typed = settings.reference or ""
        meant = {key_of(typed), key_of(typed.rpartition(":")[0])}
        if doubt.setting != "keep" or not (
            found := [name for name in doubt.answers if key_of(name) in meant]
        ):
            raise
    reading = Reading.among({name: asked[name] for name in ("drop", "only") if name in asked})
    only = [name for name in reading.only if key_of(name) not in meant]
    return read({"drop": [*reading.drop, *found], "only": only or reading.only})


def apply(dataset: Dataset, settings: Settings) -> tuple[Dataset, Settings]:
    """The dataset without them among its predictors, and the settings with each under its own heading."""
    reasons, named = {}, dict[str, object]()
    if (reference := settings.reference or own_reference(dataset)) and reference != NONE:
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
