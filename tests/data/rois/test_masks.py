import numpy as np
import pytest
from PIL import Image, ImageDraw

from mammobench.core.data.registry import load

NAMES = [f"{label}/{label[0]}{number}" for label in ("benign", "malignant") for number in range(3)]


def outline(size):
    mask = Image.new("L", (48, 48))
    ImageDraw.Draw(mask).ellipse((8, 8, 20 + 3 * size, 30), 255)
    return mask


@pytest.mark.parametrize(
    "mask",
    [
        "{c}/{n}_mask.png",
        "{c}/{n}Mask_1.png",
        "{c}/mask/{n}.png",
        "masks/{n}.png",
        "gt/{c}/{n}.png",
        "{c}/{n}_tumor.jpg",
        "{c}/{n}-2.png",
    ],
)
@pytest.mark.parametrize("listed", [False, True])
def test_masks_are_left_out_by_name_or_by_content(tissue, saved, mask, listed):
    masks = {mask.format(c=name.split("/")[0], n=name[-2:]): outline(size) for size, name in enumerate(NAMES)}
    folder = saved({f"{name}.png": tissue() for name in NAMES} | masks)
    if listed:
        rows = [f"{name[-2:]},{name.split('/')[0]}" for name in NAMES]
        (folder / "labels.csv").write_text("\n".join(["image,label", *rows]))
    data = load(folder)
    assert (data.case_names.tolist(), data.groups) == ([f"{name}.png" for name in NAMES], None)
    assert any(note.startswith("Left out 6 masks") for note in data.notes)
    np.testing.assert_array_equal(
        data.features[:],
        load(saved({name: Image.open(folder / name) for name in data.case_names}, "b")).features[:],
    )


def test_an_overlay_is_a_mask_only_beside_its_image(tissue, saved):
    files = ["benign/a.png", "benign/a_overlay.png", "benign/GT_1.png", "malignant/b.png"]
    assert len(load(saved({file: tissue() for file in files}))) == 3


def test_a_set_of_shapes_is_kept(saved):
    assert len(load(saved({f"{name}_mask.png": outline(size) for size, name in enumerate(NAMES)}))) == 6
