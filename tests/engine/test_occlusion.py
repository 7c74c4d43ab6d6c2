"""Occlusion maps, on noise in which the malignant ROIs have a bright spot."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from mammobench.core import api
from mammobench.core.analysis.inspect.occlusion import all_maps, find_cases, views_of
from mammobench.core.cli.main import main
from mammobench.core.data import registry
from mammobench.core.engine.experiment import Experiment
from mammobench.core.engine.plan import Plan
from mammobench.core.engine.settings import Settings
from mammobench.core.errors import InputError
from mammobench.core.workspace import close_workspaces
from tests.methods.deep.conftest import _offline_with_tiny_weights, tiny_hub_cache  # noqa: F401

SPOT = 32, 80  # its centre's row and column, off centre both ways


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Twelve women with two views of each breast. The left breast of every second one is malignant."""
    folder, random = tmp_path_factory.mktemp("spots"), np.random.default_rng(0)
    lines = ["file,label,patient,breast,view,BI-RADS"]
    for woman, side, view in np.ndindex(12, 2, 2):
        breast, is_sick = f"W{woman}_{'LR'[side]}", woman % 2 and not side
        roi = random.integers(60, 120, (128, 128)) + 120 * is_sick * (
            np.hypot(*(np.indices((128, 128)).T - SPOT).T) < 9
        )
        Image.fromarray(roi.astype(np.uint8)).save(folder / (file := f"{breast}_{view}.png"))
        label = "malignant" if is_sick else "benign"
        lines.append(f"{file},{label},W{woman},{breast},{('CC', 'MLO')[view]},{5 * is_sick}")
    (folder / "labels.csv").write_text("\n".join(lines))
    return folder


@pytest.fixture
def mapped(folder, finish):
    def run(*cases, **settings):
        plan = Plan(Experiment(registry.load(folder), Settings.of(folds=2, device="cpu", **settings)))
        return all_maps(plan, cases, finish), finish(plan)

    return run


def held_out_scores(maps, results):
    (splits,), number = results.splits.values(), maps.views.split
    return results.outcomes[0].fits[number].scores[np.isin(splits[number].test, maps.views.cases)]


@pytest.mark.parametrize(
    "method",
    [
        {"reducers": "none", "classifiers": "logistic"},
        {"reducers": "pca", "features": 2, "classifiers": "svm-linear", "calibrate": True, "unit": "breast"},
        {"reducers": "pca", "features": 2, "classifiers": "logistic", "tune": True},
    ],
    ids=["pixels", "calibrated", "tuned"],
)
def test_a_planted_spot_lights_up(mapped, method):
    (maps,), results = mapped("W1_L", **method)
    np.testing.assert_allclose(maps.scores, held_out_scores(maps, results), atol=1e-4)
    for heat in maps.heat:
        assert np.unravel_index(heat.argmax(), heat.shape) == pytest.approx(SPOT, abs=9)
        assert np.abs(heat[80:]).max() < heat[SPOT] / 10
    strongest = maps.table().nlargest(1, "fall").iloc[0]
    assert (strongest.top + 16, strongest.left + 16) == SPOT
    assert maps.captions[1] == f"MLO: W1_L_1\nscore {maps.scores[1]:.2f} · malignant · BI-RADS 5"


@pytest.mark.parametrize(
    "method",
    [
        {"reducers": "dinov2", "classifiers": "logistic", "params": {"dinov2.input_size": 42}},
        {"classifiers": "resnet18-finetuned", "params": {"resnet18-finetuned.input_size": 32}},
    ],
    ids=["frozen", "network"],
)
def test_a_networks_map_starts_from_its_held_out_score(mapped, method):
    (maps,), results = mapped("W2_R_0.png", **method)
    np.testing.assert_allclose(maps.scores, held_out_scores(maps, results), atol=0.01)
    assert (maps.falls.shape, np.ptp(maps.falls) > 0) == ((2, 49), True)
    assert maps.captions[0].endswith("benign · BI-RADS 0 (incomplete)")


def test_a_map_never_comes_from_a_model_that_saw_the_patient(folder):
    dataset = registry.load(folder)

    def splits(**settings):
        return next(iter(Experiment(dataset, Settings.of(**settings)).splits.values()))

    for case in range(len(dataset)):
        views = views_of(dataset, drawn := splits(folds=3), case)
        assert views.cases == (case // 2 * 2, case // 2 * 2 + 1)
        assert dataset.groups[case] not in dataset.groups[drawn[views.split].train]
    with pytest.raises(InputError, match="also trained on her other ROIs"):
        views_of(dataset, splits(groups=False, folds=10), 0)
    with pytest.raises(InputError, match="No split tests"):
        views_of(dataset, drawn := splits(test_size=0.3), drawn[0].train[0])


def test_a_map_promises_nothing_about_patients_who_are_unknown(mapped):
    (maps,), _ = mapped("W1_L", reducers="none", classifiers="logistic")
    assert "never trained on this patient" in maps.whose_model
    assert "may have trained" in replace(maps, dataset=replace(maps.dataset, groups=None)).whose_model


def test_cases_are_found_by_file_breast_or_patient(folder):
    dataset = registry.load(folder)
    assert find_cases(dataset, ["W0_R_1.png", "W0_L_0", "W1_R", "W2"]) == [3, 0, 6, 7, 8, 9, 10, 11]
    with pytest.raises(InputError, match="no ROI, breast or patient 'W99'"):
        find_cases(dataset, ["W99"])


def test_the_command_and_the_api_give_the_same_maps(folder, tmp_path, capsys):
    flags = ["--reducers", "pca", "--features", "2", "--classifiers", "lda", "--folds", "2", "--jobs", "1"]
    files = ["--png", str(tmp_path / "a.png"), "--csv", str(tmp_path / "a.csv")]
    assert main(["occlusion", str(folder), "W1", *flags, *files]) == 0
    assert "malignant · BI-RADS 5" in capsys.readouterr().out
    results = api.run(folder, reducers="pca", features=2, classifiers="lda", folds=2, jobs=1)
    table = results.occlusion("W1", "lda", png=tmp_path / "b.png")
    close_workspaces()
    assert table.groupby("breast").size().to_dict() == {"W1_L": 98, "W1_R": 98}
    np.testing.assert_allclose(pd.read_csv(tmp_path / "a.csv")["fall"], table["fall"], atol=1e-5)
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()
    assert main(["occlusion", "wdbc", "1", *files]) == 2
    assert "is a table" in capsys.readouterr().err
