"""ROIs side by side, each with its caption."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from mammobench.core.data.dataset import Dataset

from .show import plain

WIDTH = 144  # five to a row beside the sidebar at 1280 pixels


def show_gallery(dataset: Dataset, cases: np.ndarray, captions: Sequence[str]) -> None:
    """Every case given is drawn, so pass a few dozen at most."""
    show_pictures((dataset.features[np.asarray(cases, dtype=int)] * 255).round().astype(np.uint8), captions)


def show_pictures(pictures: np.ndarray, captions: Sequence[str], width: int = WIDTH) -> None:
    """uint8 pictures, grey or RGB, in rows that wrap. Captions stay text, and keep their lines."""
    with st.container(horizontal=True):
        for picture, caption in zip(pictures, captions, strict=True):
            lines = "  \n".join(map(plain, caption.splitlines()))
            st.image(picture, lines, width=width, output_format="PNG")
