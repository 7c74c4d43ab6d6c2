"""The dataset list: data to compute on, and saved comparisons that open without theirs."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple, NoReturn

import streamlit as st

from mammobench.core.data import registry, uploads
from mammobench.core.data.dataset import Dataset
from mammobench.core.data.downloads import download_cbis_masses
from mammobench.core.data.rois import sets
from mammobench.core.engine import saved
from mammobench.core.engine.results import Results
from mammobench.core.errors import InputError
from mammobench.core.memory import remembered
from mammobench.core.workspace import workspace

from . import keys
from .show import plain
from .upload_tokens import my_tokens

Source = Dataset | Results


class Entry(NamedTuple):
    """A line of the list."""

    open: Callable[[], Source]
    token: str = ""  # of an upload


def choose_entry(disabled: bool = False) -> Entry:
    sources = _sources()
    # A widget's value can be set only before it is drawn, so `compare_on` leaves it here.
    if wanted := st.session_state.pop(keys.NEXT_DATASET, None):
        st.session_state[keys.DATASET] = wanted
    label = st.sidebar.selectbox(
        "Dataset",
        list(sources),
        key=keys.DATASET,
        help="Tables of measurements, or regions of interest (ROIs) cut from mammograms. "
        "Add your own on the Data page.",
        disabled=disabled,
        **keys.KEPT,
    )
    return sources[label]


def compare_on(label: str) -> NoReturn:
    st.session_state[keys.NEXT_DATASET] = label
    st.session_state.pop(keys.DATA_MODE, None)  # so that the Data page next shows it, and not the uploader
    st.switch_page("pages/compare.py")


def label_of_upload(token: str) -> str:
    return next(label for label, entry in _sources().items() if entry.token == token)


def label_of(listed: registry.Listed) -> str:
    return f"{listed.label}: {listed.task}" if listed.task else listed.label


def _sources() -> dict[str, Entry]:
    found = [(label_of(each), Entry(partial(workspace().dataset, each))) for each in registry.listed()]
    found += [
        (f"Yours: {label_of(each)}", Entry(partial(workspace().upload, token, each.task), token))
        for token in my_tokens()
        for each in _listed_upload(token)
    ]
    comparisons = [_saved(path) for path in saved.saved_files()]
    if opened := st.session_state.get(keys.OPENED_COMPARISON):
        comparisons.insert(0, opened)
    found += [(label, Entry(partial(_open_or_explain, content))) for label, content in comparisons]
    seen: Counter[str] = Counter()
    sources = {}
    for label, entry in found:
        seen[label] += 1
        sources[label if seen[label] == 1 else f"{label} ({seen[label]})"] = entry
    return sources


@remembered
def _listed_upload(token: str) -> list[registry.Listed]:
    try:
        return uploads.listed(token)
    except InputError:  # It stays in the list, to say what is wrong and to be deleted.
        return [registry.Listed(token, "a damaged upload")]


def _saved(path: Path) -> tuple[str, Results | str]:
    """Its label, and its results or else what is wrong with it."""
    try:
        results = saved.read_listed(path)
    except InputError as error:
        return f"Saved: {path.stem}", str(error)
    return label_of_saved(results), results


def label_of_saved(results: Results) -> str:
    return f"Saved: {results.cohort.label}"


def _open_or_explain(content: Results | str) -> Results:
    if isinstance(content, str):
        raise InputError(content)
    return content


def open_saved_file() -> None:
    def opened() -> None:
        if file := st.session_state[keys.SAVED_UPLOAD]:
            content: Results | str
            try:
                content = saved.read(file)
            except InputError as error:
                content = str(error)
            st.session_state[keys.OPENED_COMPARISON] = f"Opened: {file.name}", content
            st.session_state[keys.DATASET] = f"Opened: {file.name}"

    st.file_uploader(
        "Open a saved comparison",
        key=keys.SAVED_UPLOAD,
        on_change=opened,
        help="A file from `mammobench run --save`, or from the Export tab. Only you see it.",
    )


def download_button() -> None:
    """Offers the real masses, unless they are here."""
    if sets.CBIS_NAME in sets.imported_names():
        return
    if st.button(
        "Download the CBIS-DDSM masses", icon=":material/cloud_download:", help="1,698 real ROIs; 55 MB."
    ):
        bar = st.progress(0.0, "Connecting…")

        def progress(done: int, total: int) -> None:
            bar.progress(min(done / (total or 55e6), 1.0), f"{done / 1e6:.0f} MB")

        try:
            rois = download_cbis_masses(progress)
        except InputError as error:
            bar.warning(plain(error), icon=":material/cloud_off:")
        else:
            compare_on(label_of(registry.Listed(rois.name, rois.label, rois.tasks[0])))
