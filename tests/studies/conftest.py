from dataclasses import replace

import pytest

from mammobench.core.data.rois.phantoms import phantoms
from mammobench.core.workspace import close_workspaces


@pytest.fixture(scope="session")
def small_rois():
    return replace(phantoms(20).dataset("malignancy"), options={"task": "malignancy"})


@pytest.fixture(scope="session", autouse=True)
def _stop_the_workers():
    yield
    close_workspaces()
