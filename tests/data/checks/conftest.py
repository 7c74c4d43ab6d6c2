import numpy as np
import pytest

from mammobench.core.data.dataset import ROI_SIDE, Dataset, Pixels


@pytest.fixture
def make(tmp_path):
    """A dataset from its rows, or from its images' greys."""

    def dataset(truth, rows=None, greys=None, **more):
        if greys:
            np.save(
                tmp_path / "pixels.npy", np.uint16(greys)[:, None, None] * np.ones((ROI_SIDE,) * 2, np.uint16)
            )
            features = Pixels(tmp_path / "pixels.npy", np.arange(len(greys)), "")
            more["case_names"] = np.array([f"{case}.png" for case in range(len(greys))])
        else:
            features = np.array(rows, float).reshape(len(truth), -1)
            more["feature_names"] = tuple("abcdef"[: features.shape[1]])
        kind = "images" if greys else "table"
        return Dataset(
            name="",
            label="",
            kind=kind,
            positive="M",
            negative="B",
            truth=np.int8(truth),
            features=features,
            **more,
        )

    return dataset
