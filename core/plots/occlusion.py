"""Occlusion maps as pictures: over their ROIs, and on one sheet."""

import io
import textwrap
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from mammobench.core.analysis.inspect.occlusion import LIMITS, Maps, in_words

from . import theme

_OPACITY = 0.7  # of the strongest colour, so that the tissue still shows
_SIDE, _GAP, _LINE, _LETTERS = 256, 16, 20, 7.2  # pixels; the last is a letter's usual width


def pictures(maps: Maps) -> np.ndarray:
    """For each view, RGB in uint8: the ROI at full contrast, and beside it the same under its map."""
    low, high = (end(maps.rois, axis=(1, 2), keepdims=True) for end in (np.min, np.max))
    grey = (255 * (maps.rois - low) / np.maximum(high - low, 1e-6))[..., None].repeat(3, -1)
    heat = maps.heat[..., None] / maps.reach
    towards, away = (list(bytes.fromhex(colour[1:])) for colour in (theme.DISEASE, theme.HEALTHY))
    tinted = grey + _OPACITY * np.abs(heat) * (np.where(heat > 0, towards, away) - grey)
    return np.concatenate([grey, tinted], axis=2).round().astype(np.uint8)


def sheet(all_maps: Sequence[Maps]) -> bytes:
    """A PNG with a row of views for each method and breast."""
    width = _GAP + max(2, *(len(maps.views.cases) for maps in all_maps)) * (2 * _SIDE + 2 * _GAP)
    # Room for a wrapped title, the pictures and their captions, and for the limits. The rest is cut off.
    page = Image.new("RGB", (width, len(all_maps) * (_SIDE + 10 * _LINE) + 6 * _LINE), "white")
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(14)

    def write(text: str, left: int, top: int, room: int) -> int:
        lines = [each for line in text.splitlines() for each in textwrap.wrap(line, int(room / _LETTERS))]
        for number, line in enumerate(lines):
            pen.text((left, top + number * _LINE), line, theme.INK, font)
        return top + len(lines) * _LINE

    top = _GAP
    for maps in all_maps:
        said = in_words(maps)
        title = f"{maps.method}, split {maps.views.split + 1}. {said.answer}\n{said.lead}"
        top = write(title, _GAP, top, width - 2 * _GAP) + _GAP // 2
        ends = []
        for place, (pair, caption) in enumerate(zip(pictures(maps), maps.captions, strict=True)):
            left = _GAP + place * (2 * _SIDE + 2 * _GAP)
            both = Image.fromarray(pair)
            page.paste(both.resize((2 * _SIDE, _SIDE), Image.Resampling.BICUBIC), (left, top))
            ends.append(write(caption, left, top + _SIDE + _GAP // 2, 2 * _SIDE))
        top = max(ends) + _GAP
    file = io.BytesIO()
    page.crop((0, 0, width, write(LIMITS, _GAP, top, width - 2 * _GAP) + _GAP)).save(file, "PNG")
    return file.getvalue()
