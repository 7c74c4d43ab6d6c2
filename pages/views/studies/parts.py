"""A study's parts on the page: their results, and links that open their settings in Compare or Sweep."""

from typing import Any
from urllib.parse import urlencode

import streamlit as st

from mammobench.core.analysis.compare.sweep import axes_for
from mammobench.core.data.dataset import Dataset
from mammobench.core.data.registry import Listed
from mammobench.core.engine.experiment import Experiment
from mammobench.core.engine.results import Results
from mammobench.core.engine.settings import Settings
from mammobench.core.methods import catalogue
from mammobench.core.studies.shipped import shipped
from mammobench.core.studies.spec import Part, Study
from mammobench.core.words import spell
from mammobench.pages.views.sweep import range_key
from mammobench.pages.widgets import keys
from mammobench.pages.widgets.live import Request, results_of
from mammobench.pages.widgets.parameters import in_url, key_of
from mammobench.pages.widgets.sidebar import saved_prefix
from mammobench.pages.widgets.source import label_of_saved
from mammobench.pages.widgets.upload_labels import label_of

Query = dict[str, Any]


def request_for(part: Part, practice: str) -> Request:
    return Request(part.data(), part.experiment(practice).settings)


def computed(part: Part, practice: str, place: str = "") -> Results:
    """All that is known now. Each `place` that shows a part has its own progress bar or Run button."""
    return results_of(request_for(part, practice), slot=f"{keys.WATCH} {part.name} {place}")


def results_for(study: Study, part: Part, practice: str, place: str = "") -> Results:
    return shipped(study, part, practice) or computed(part, practice, place)


def address(dataset: Dataset, given: Settings) -> tuple[str, Query]:
    """The page's name, and what its URL holds: the controls' labels, as they are displayed."""
    settings = Experiment(dataset, given).settings
    values: dict[str, Any] = settings.keywords() | dict(settings.params)
    query: Query = {keys.DATASET: label_of(Listed(dataset.name, dataset.label, dataset.options.get("task")))}
    swept = [
        (axis, chosen)
        for axis in axes_for(dataset, settings.methods)
        if len(chosen := values.get(axis.params[0] if axis.params else axis.name, ())) > 1
    ]
    for (axis, chosen), key in zip(swept, (keys.AXIS, keys.SECOND_AXIS), strict=False):
        query |= {key: axis.label, range_key(axis): [axis.spell(min(chosen)), axis.spell(max(chosen))]}
    rois = keys.ROI_PREFIX if dataset.kind == "images" else ""
    prefix = (keys.SWEEP_PREFIX if swept else "") + rois
    for key, name in ((keys.REDUCERS, "reducers"), (keys.CLASSIFIERS, "classifiers")):
        query[prefix + key] = [catalogue.method(each).label for each in values[name]]
    if len(settings.features) == 1:
        query[rois + keys.FEATURES] = str(settings.features[0])
    query |= _splits(settings) | _parameters(settings, dataset.kind)
    for option, value in settings.changed():
        if not option.bespoke and option.offered(dataset, settings):
            query[option.name] = in_url(option, value)
    return "Sweep" if swept else "Compare", query


def saved_address(results: Results, settings: Settings) -> tuple[str, Query]:
    """Of a saved comparison, narrowed to the methods of `settings`."""
    chosen = {keys.REDUCERS: settings.reducers, keys.CLASSIFIERS: settings.classifiers}
    return "Compare", {keys.DATASET: label_of_saved(results)} | {
        saved_prefix(results) + key: [catalogue.method(name).label for name in names or ()]
        for key, names in chosen.items()
    }


def _splits(settings: Settings) -> Query:
    if settings.bootstrap:
        return {keys.SCHEME: "Bootstrap", keys.RESAMPLES: str(settings.n_repeats)}
    if len(settings.test_size) == 1:
        return {keys.SCHEME: "Hold-out", keys.TEST_SIZE: spell(100 * settings.test_size[0])}
    return {keys.FOLDS: str(settings.folds[0])} if len(settings.folds) == 1 else {}


def _parameters(settings: Settings, kind: str) -> Query:
    entries = [catalogue.method(name, kind) for name in settings.methods]
    return {
        key_of(entry, param, kind): spell(chosen[0])
        for entry in entries
        for param in entry.params
        if len(chosen := settings.params.get(f"{entry.name}.{param.name}", ())) == 1
    }


def link(page: str, query: Query, words: str = "Open") -> None:
    """A new tab is a new session, so controls that the visitor has moved cannot override the link."""
    st.link_button(
        f"{words} in {page}",
        f"{'./' if page == 'Compare' else page.lower()}?{urlencode(query, doseq=True)}",
        icon=":material/open_in_new:",
        help=f"Opens these settings on the {page} page, in a new tab, where you can change them.",
    )
