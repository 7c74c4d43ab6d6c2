"""The Mammograms page's sidebar: a collection, a search of its cases, and a detector to score on them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import streamlit as st
from streamlit.typing import UploadedFile

from mammobench.core.data import limits, uploads
from mammobench.core.data.owners import Kind
from mammobench.core.errors import InputError
from mammobench.core.mammography import viewing
from mammobench.core.mammography.cases import KINDS, PATHOLOGIES, Case
from mammobench.core.mammography.collection import collection_names, shared_collection
from mammobench.core.mammography.evaluation import (
    USUAL_RATE,
    Evaluation,
    evaluate,
    read_case_list,
    read_detections,
)
from mammobench.core.mammography.froc import RATES, Targets
from mammobench.core.mammography.ingest.stored import SYNTHETIC, Collection
from mammobench.core.memory import remembered
from mammobench.core.workspace import workspace
from mammobench.pages.widgets import keys
from mammobench.pages.widgets.upload_attached import Slot, choose_attached
from mammobench.pages.widgets.upload_receive import uploader

_FIELDS = {
    "volume": ("Volume type", "The most severe finding of the case."),
    "density": ("Breast density", "From 1 (fatty) to 4 (extremely dense). Dense tissue hides masses."),
    "digitiser": ("Digitiser", "The scanner that turned the film into pixels."),
    "kind": ("Kind of finding", "A mass is a lump; calcifications are specks of calcium."),
    "pathology": ("Pathology", "What the finding proved to be."),
    "assessment": ("Assessment", "BI-RADS: 0 is incomplete, 1 negative, and 5 highly suggestive of cancer."),
    "subtlety": ("Subtlety", "From 1 (subtle) to 5 (obvious)."),
    "keywords": ("BI-RADS keywords", "The standard words for a finding. One finding must have them all."),
}


@dataclass(frozen=True, eq=False)
class Selection:
    collection: Collection
    cases: list[Case]  # those with images first
    evaluation: Evaluation | None
    remark: str = ""  # why there is no evaluation, or why it is not of these cases


def choose_selection() -> tuple[Selection, float]:
    """Also returns the chosen number of false prompts a film."""
    with st.sidebar:
        name = st.selectbox(
            "Collection",
            [*collection_names(), SYNTHETIC],
            key=keys.COLLECTION,
            help="Whole mammograms that were imported on this computer.",
            **keys.KEPT,
        )
        collection = shared_collection(name)
        rate = st.select_slider(
            "False prompts a film",
            RATES,
            USUAL_RATE,
            key=keys.FALSE_PROMPTS,
            help="A prompt is a place that the detector marks. Allowing more false ones finds more masses.",
            **keys.KEPT,
        )
        query = _choose_query(collection)
        with st.expander("Findings that count"):
            targets = _choose_targets()
        with st.expander("Score your own detector"):
            for key, label, what in (
                (
                    keys.DETECTIONS,
                    "Detections",
                    "A CSV file with film, x, y and score; pixels from the top left.",
                ),
                (keys.TEST_CASES, "Test cases", "A text file with one case or film on each line."),
            ):
                uploader(label, key, limits.FILE_BYTES, help=f"{what} It is kept among your uploads.")
    detections = _attached(Slot(Kind.DETECTIONS, keys.DETECTIONS, name), read_detections, collection)
    listed = _attached(Slot(Kind.TEST_CASES, keys.TEST_CASES, name), read_case_list, collection)
    return _select(collection, query, targets, detections, listed), rate


@remembered
def _choices(collection: Collection) -> dict[str, list[str]]:
    return viewing.choices(collection.cases)


def _choose_query(collection: Collection) -> tuple[tuple[str, tuple[str, ...]], ...]:
    query = []
    with st.expander("Search the cases", expanded=True):
        for field, values in _choices(collection).items():
            label, help_ = _FIELDS[field]
            chosen = st.multiselect(
                label, values, placeholder="Any", key=keys.SEARCH_PREFIX + field, help=help_, **keys.KEPT
            )
            query.append((field, tuple(chosen)))
    return tuple(query)


def _choose_targets() -> Targets:
    def pills(field: str, key: str, options: tuple[str, ...], default: tuple[str, ...]) -> tuple[str, ...]:
        label, help_ = _FIELDS[field]
        chosen = st.pills(
            label,
            options,
            selection_mode="multi",
            default=default,
            format_func=lambda name: name.replace("_", " "),
            key=key,
            help=f"{help_} A prompt on a finding that does not count is false.",
            **keys.KEPT,
        )
        return tuple(chosen)

    return Targets(
        pills("kind", keys.COUNTED_KINDS, KINDS, Targets.kinds),
        pills("pathology", keys.COUNTED_PATHOLOGIES, PATHOLOGIES, Targets.pathologies),
    )


def _attached(slot: Slot, read: Callable[[bytes, Collection], object], collection: Collection) -> str:
    """The token of the chosen file, if there is one."""

    def keep(file: UploadedFile, _: object) -> str:
        read(file.getvalue(), collection)
        return uploads.keep_file(file.getvalue())

    upload = choose_attached(slot, keep)
    return upload.token if upload else ""


@remembered
def _select(
    collection: Collection,
    query: tuple[tuple[str, tuple[str, ...]], ...],
    targets: Targets,
    detections: str,
    listed: str,
) -> Selection:
    prompts = read_detections(workspace().upload_content(detections), collection) if detections else None
    tested = read_case_list(workspace().upload_content(listed), collection) if listed else None
    wanted = set(collection.films.values() if tested is None else tested)
    cases = [
        case for case in viewing.search(collection.cases, dict(query)) if wanted.intersection(case.films)
    ]
    cases.sort(key=lambda case: not any(film.name in collection.pieces for film in case.films))
    matching = [film for case in cases for film in case.films if film in wanted]
    with suppress(InputError):
        sought = replace(targets, fits=lambda finding: viewing.finding_fits(finding, dict(query)))
        others = any(each in targets and each not in sought for film in matching for each in film.findings)
        remark = "Only the findings that fit the search count, so a prompt on another is false." * others
        return Selection(collection, cases, evaluate(collection, prompts, sought, matching), remark)
    try:  # Normal cases alone give no curve, but their prompts are worth seeing.
        remark = "That is for all the cases, since the matching ones have nothing to score."
        return Selection(collection, cases, evaluate(collection, prompts, targets, tested), remark)
    except InputError as error:
        return Selection(collection, cases, None, str(error))
