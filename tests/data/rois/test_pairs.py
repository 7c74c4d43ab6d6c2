import numpy as np
import pytest
from PIL import Image

from mammobench.core.cli.main import main
from mammobench.core.data.registry import load
from mammobench.core.data.second_file import with_second

FILES = [f"{label}/{label[0]}{number}.png" for label in ("benign", "malignant") for number in range(3)]


def test_an_altered_copy_in_the_second_file_is_not_tested(tissue, saved):
    first, second = ({file: tissue() for file in FILES} for _ in range(2))
    second[FILES[4]] = first[FILES[3]].rotate(97, Image.Resampling.BILINEAR)
    joined = with_second(load(saved(first)), saved(second, "second"))
    assert (joined.second.seen, joined.second.identical_cases) == ([10], 1)


@pytest.mark.parametrize(
    ("peaks", "white"), [((4000, 4095), 4095), ((4000, 4096), 65535), ((9000, 4000), 65535)]
)
def test_two_files_share_one_scale(saved, peaks, white):
    folders = [
        saved(
            {
                file: Image.new("I;16", (8, 8), grey)
                for file, grey in zip(FILES[2:4], (1000, peak), strict=True)
            },
            name,
        )
        for name, peak in zip("ab", peaks, strict=True)
    ]
    features = with_second(load(folders[0]), folders[1]).features
    expected = np.array([1000, peaks[0], 1000, peaks[1]]) / white
    np.testing.assert_allclose(features[:][:, 0, 0], expected, atol=2e-5)
    np.testing.assert_allclose([image[0, 0] / 65535 for image in features.stored()], expected, atol=2e-5)


def test_an_import_keeps_the_source_that_was_named(tissue, saved, capsys):
    assert main(["import", "rois", str(saved({file: tissue() for file in FILES})), "--group", "name"]) == 0
    assert "6 ROIs of 6 patients" in capsys.readouterr().out
    assert load("rois").groups.tolist() == ["b0", "b1", "b2", "m0", "m1", "m2"]
