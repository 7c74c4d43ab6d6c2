"""One method fitted on all the cases, as a scikit-learn pipeline that takes the engine's own steps."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from threadpoolctl import threadpool_limits

from mammobench.core.errors import InputError
from mammobench.core.methods.own import Own
from mammobench.core.methods.spec import Choice, made

from .combinations import Combination
from .experiment import COUNT
from .pipeline import STANDARDISE, build_classifier, build_reducer, flatten, preprocessing
from .settings import Settings
from .tasks import Unit


def request_for(settings: Settings, row: Combination) -> Settings:
    """The part of a request that gave this row: its one value of each list, or the list that it searched."""
    values = row.values | dict(row.space)
    return settings.but(
        reducers=row.reducer.name,
        classifiers=row.classifier.name,
        ensemble=False,
        members=(),
        add=(),
        unit=None,
        features=values[COUNT] if settings.features else None,
        params={name: values[name] for name in settings.params if name in values},
    )


def fitted_pipeline(unit: Unit) -> Pipeline:
    """On the unit's training cases, in this process. It takes cases as the dataset holds them."""
    stage = replace(unit.stage, reducer=_as_given(unit.stage.reducer))
    unit = replace(unit, stage=stage, classifier=_as_given(unit.classifier))
    entry, steps = stage.entry, []
    cases, truth = stage.dataset.features[stage.split.train], stage.dataset.truth[stage.split.train]

    def add(name: str, step: Any) -> Any:
        nonlocal cases
        cases = np.ascontiguousarray(step.fit_transform(cases, truth))
        steps.append((name, step))
        return step

    # With one thread, as in a worker, so that sums round alike.
    with threadpool_limits(hardware.threads if (hardware := unit.hardware or stage.hardware) else 1):
        if entry.per_case:
            add("extract", build_reducer(stage, stage.reducer))
            add("widen", FunctionTransformer(np.asarray, kw_args={"dtype": np.float64}))
        for name, step in made(preprocessing(stage, may_have_gaps=stage.dataset.kind == "table")):
            add(name, step)
        if cases.ndim > 2 and not (entry if entry.reduces else unit.entry).wants_pictures:
            add("flatten", FunctionTransformer(flatten))
        if entry.reduces and not entry.per_case:
            reducer = build_reducer(stage, stage.reducer)
            reducer = reducer.fit(cases, truth) if entry.selects else add("reduce", reducer)
            if stage.scales_output:
                add("rescale", made(STANDARDISE))
            if entry.pick:
                columns = entry.pick(entry.diagnostics(reducer), unit.picking.params)
                add("pick", FunctionTransformer(np.take, kw_args={"indices": columns, "axis": 1}))
        if not np.ptp(cases, axis=0).any():
            raise InputError("The features never vary, so there is nothing to learn from.")
        return Pipeline([*steps, ("classify", build_classifier(unit).fit(cases, truth))])


def _as_given(choice: Choice) -> Choice:
    return replace(choice, name=choice.name.as_given()) if isinstance(choice.name, Own) else choice
