import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter


@pytest.fixture
def tissue():
    """Draws a picture unlike any other."""
    random = np.random.default_rng(0)

    def draw(side=48):
        grey = gaussian_filter(random.normal(size=(side, side)), 1.5)
        return Image.fromarray((120 + 30 * grey / grey.std()).clip(0, 255).astype(np.uint8))

    return draw


@pytest.fixture
def saved(tmp_path, empty_cache):
    def save(pictures, name="rois"):
        for file, picture in pictures.items():
            (tmp_path / name / file).parent.mkdir(parents=True, exist_ok=True)
            picture.save(tmp_path / name / file)
        return tmp_path / name

    return save
