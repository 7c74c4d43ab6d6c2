import numpy as np
import pandas as pd
import pytest

from mammobench.core.api import load


@pytest.fixture
def cohort():
    """120 women with two measurements that say something of the diagnosis, but not all."""
    random = np.random.default_rng(0)
    sick = random.permutation(120) < 48
    return pd.DataFrame(
        {
            "age": random.integers(35, 81, 120),
            "size": (random.normal(16, 4, 120) + 4 * sick).round(1),
            "texture": (random.normal(0.5, 0.1, 120) + 0.1 * sick).round(3),
            "diagnosis": np.where(sick, "malignant", "benign"),
        }
    )


@pytest.fixture
def saved(tmp_path):
    def save(content, name="t.csv"):
        text = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return save


@pytest.fixture
def loaded(saved):
    return lambda content, **reading: load(saved(content), **reading)
