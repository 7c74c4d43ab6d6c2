"""The preview of uploaded ROIs."""

import numpy as np
import streamlit as st

from mammobench.core.analysis.compare.headline import Headline
from mammobench.core.data import uploads
from mammobench.core.data.checks import run_checks
from mammobench.core.data.rois.stored import TASKS
from mammobench.core.words import plural, some
from mammobench.pages.widgets.gallery import show_pictures
from mammobench.pages.widgets.show import plain

from .checks import show_notes, show_warnings
from .upload_table import KeepButton


def preview_rois(preview: uploads.Preview, keep_button: KeepButton) -> Headline:
    rois = preview.rois

    def keep() -> str:
        uploads.keep_rois(preview.token)
        return preview.token

    keep_button(keep)
    show_warnings(run_checks(rois.dataset(rois.tasks[-1])))  # the last task has every ROI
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
    show_notes(rois.notes)
    whose = "" if rois.patients is None else f" of {plural(len(set(rois.patients)), 'patient')}"
    tasks = ", or ".join("{} (the positive class) from {}".format(*TASKS[task]) for task in rois.tasks)
    described = f" Also kept, to describe the cases: {some(rois.details)}." if rois.details else ""
    return Headline(
        f"{rois.label} holds {plural(len(rois), 'ROI')}{whose}, and is ready to compare.",
        f"Methods can learn to tell {tasks}.{described}",
    )
