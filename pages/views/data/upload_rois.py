"""The preview of uploaded ROIs."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from mammobench.core.analysis.compare.headline import Headline
from mammobench.core.data import uploads
from mammobench.core.data.checks import run_checks
from mammobench.core.data.reading import NONE
from mammobench.core.data.rois import patients
from mammobench.core.data.rois.masks import NOT_A_CASE
from mammobench.core.data.rois.stored import TASKS, RoiSet, describe
from mammobench.core.words import plural, some
from mammobench.pages.widgets import keys
from mammobench.pages.widgets.gallery import show_pictures
from mammobench.pages.widgets.show import plain

from .checks import show_notes, show_warnings

KeepButton = Callable[[Callable[[], str] | None], None]


def preview_rois(preview: uploads.Preview, keep_button: KeepButton) -> Headline:
    rois = _with_chosen_patients(preview.rois, preview.token)
    if rois is None:
        keep_button(None)
        return Headline(
            "Only some of these images name their patient.",
            "Choose another source for the patients below, or give every image an id and upload them again.",
        )

    def keep() -> str:
        describe(rois)
        uploads.keep_rois(preview.token)
        return preview.token

    keep_button(keep)
    dataset = rois.opened(rois.tasks[-1])  # the last task has every ROI
    show_warnings(run_checks(dataset))
    for column, (label, images) in zip(
        st.columns(len(rois.counts), gap="large"), preview.examples.items(), strict=True
    ):
        with column:
            st.markdown(f"**{plain(label)}** · {plural(rois.counts[label], 'ROI')}")
            files = [
                file.rpartition("/")[2]
                for file, own in zip(rois.files, rois.labels, strict=True)
                if own == label
            ]
            show_pictures((images * 255).round().astype(np.uint8), files[: len(images)])
    show_notes(dataset.notes)
    whose = "" if rois.patients is None else f" of {plural(dataset.patients.max() + 1, 'patient')}"
    masks = "".join(f" {note}" for note in rois.notes if note.endswith(NOT_A_CASE))
    tasks = ", or ".join("{} (the positive class) from {}".format(*TASKS[task]) for task in rois.tasks)
    described = f" Also kept, to describe the cases: {some(rois.details)}." if rois.details else ""
    return Headline(
        f"{rois.label} holds {plural(len(rois), 'ROI')}{whose}, and is ready to compare.",
        f"Methods can learn to tell {tasks}.{masks}{described}",
    )


def _with_chosen_patients(rois: RoiSet, token: str) -> RoiSet | None:
    """None until a source is chosen, where the likeliest has gaps."""
    labels = _sources(rois)
    group = st.selectbox(
        "Patient column",  # as messages call `group=`
        labels,
        None if rois.group is None else list(labels).index(rois.group),
        labels.__getitem__,
        key=f"{keys.DRAFT_PREFIX}{token} patients",
        placeholder="Choose where the ids are",
        help="Where the ids are: a column, a DICOM tag or a part of the path. Images with the same id stay "
        "on one side of every split, and so do copies.",
        width=560,
    )
    return None if group is None else rois if group == rois.group else rois.regrouped(group)


def _sources(rois: RoiSet) -> dict[str, str]:
    clues, labels = rois.clues, {}
    for group, ids in clues.choices(rois.group).items():
        source = patients.described(group, clues.columns)
        labels[group] = f"{source[0].upper()}{source[1:]}: {plural(len(ids), 'patient')} ({some(ids, 2)})"
    return labels | {NONE: "(none: each image is a different patient)"}
