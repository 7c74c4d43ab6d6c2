"""No patient, and no copy of a row, is on both sides of a split; and nothing else is taken for one."""

import numpy as np
import pandas as pd
import pytest

from mammobench.core.api import load
from mammobench.core.data.checks import duplicates
from mammobench.core.errors import InputError

WOMAN = np.arange(120) // 3
NUMBER = np.random.default_rng(0).permutation(900)[:40][WOMAN] + 100


@pytest.fixture
def samples():
    """Three samples of each of 40 women, which are alike and share her diagnosis."""
    random = np.random.default_rng(1)
    values = random.normal(20, 4, (40, 6))[WOMAN] + random.normal(0, 0.3, (120, 6))
    diagnosis = random.permutation(["benign", "malignant"] * 20)[WOMAN]
    return pd.DataFrame(values.round(2)).add_prefix("width").assign(diagnosis=diagnosis)


def are_the_women(dataset, women=WOMAN):
    return pd.factorize(dataset.patients)[0].tolist() == pd.factorize(women)[0].tolist()


@pytest.mark.parametrize(
    ("heading", "form"),
    [
        ("sample", "TCGA-ZZ-{0:04}-0{1}A"),
        ("barcode", "TCGA.A{2}.{0:04}.01{3}.11R"),
        ("sample", "GTEX-{0}-{4:04}-SM"),
        ("file", "{0}_{3}_CC.png"),
        ("file", "slide{4}_P{0}.tif"),
        ("patient", "P{0}{3}"),
        ("sample_id", "{0}.{1}"),
        ("Kennung", "{0}"),
        ("Frau", "Frau {0}"),
        ("family", "{0}/b"),
    ],
)
def test_patients_are_found_whatever_their_heading_and_form(samples, loaded, heading, form):
    ids = [form.format(NUMBER[row], row % 3 + 1, WOMAN[row] % 5, "ABC"[row % 3], row) for row in range(120)]
    order = np.random.default_rng(2).permutation(120)
    read = loaded(samples.assign(**{heading: ids}, id=np.arange(120) * 7).iloc[order])
    assert are_the_women(read, WOMAN[order])
    assert len(read.feature_names) == 6
    assert are_the_women(loaded(samples.assign(**{heading: ids}), group=read.options["group"]))


def test_a_womans_tumour_and_normal_tissue_stay_together(samples, loaded):
    paired = samples.assign(diagnosis=["malignant", "benign"] * 60)
    for form in ("TCGA-ZZ-{:04}-{}1A", "S{}-{}"):
        ids = [form.format(row // 2, row % 2) for row in range(120)]
        assert are_the_women(loaded(paired.assign(sample=ids)), np.arange(120) // 2)


def test_women_numbered_class_by_class_or_named_only_once_are_found(samples, loaded):
    ordered = samples.assign(diagnosis=np.where(WOMAN < 20, "malignant", "benign"), Frau=WOMAN + 1)
    assert are_the_women(loaded(ordered))
    assert are_the_women(loaded(samples.assign(patient=np.where(np.arange(120) % 3, "", NUMBER))))


def test_a_womans_own_measurement_groups_her_rows_and_stays_a_feature(samples, loaded):
    read = loaded(samples.assign(bmi=NUMBER / 37))
    assert (are_the_women(read), "bmi" in read.feature_names) == (True, True)
    assert (read.options["group"], read.options["keep"]) == ("bmi", "bmi")
    read = loaded(samples.assign(patient=NUMBER, age=NUMBER // 20 + 30))
    assert (read.options["group"], "age" in read.feature_names) == ("patient", True)


@pytest.mark.parametrize("form", ["{0:02}-{1:03}", "site{2}-{3:03}", "S2019-{4:04}"])
def test_a_site_or_a_year_in_an_id_is_no_patient(cohort, loaded, form):
    ids = [form.format(row // 4, row % 4, row % 3, row // 3, row) for row in range(120)]
    assert not loaded(cohort.assign(patient=ids)).has_repeated_patients


@pytest.mark.parametrize("seed", range(5))
def test_strong_rounded_measurements_and_wide_noise_are_no_patients(loaded, seed):
    random = np.random.default_rng(seed)
    sick = random.permutation(120) < 60
    frame = pd.DataFrame(random.integers(0, 60, (120, 200))).add_prefix("count")
    strong = (random.normal(60, 10, 120) + 27 * sick).round()
    read = loaded(frame.assign(strong=strong, diagnosis=np.where(sick, "M", "B")))
    assert (read.groups, read.copies, len(read.feature_names)) == (None, None, 201)


@pytest.mark.parametrize(
    "ids",
    [
        [f"2.0240{row % 9}E+11" for row in range(120)],
        [f"2,0240{row % 9}E+11" for row in range(120)],
        [202_401_000_000 + row % 9 * 10**6 for row in range(120)],
        [f"{123_456_789_012_311 + row // 7}000" for row in range(120)],
        ["########"] * 60 + list(range(60)),
    ],
)
def test_damaged_ids_stop_the_run(cohort, loaded, ids):
    with pytest.raises(InputError, match=r"damaged.*as text.*`group=\"none\"`"):
        loaded(cohort.assign(patient=ids))
    assert loaded(cohort.assign(patient=ids), group="none").digest == loaded(cohort).digest


def test_long_ids_that_are_whole_are_not_damaged(samples, loaded):
    assert are_the_women(loaded(samples.assign(patient=NUMBER * 10 + 202_404_120_000)))
    assert are_the_women(loaded(samples.assign(patient=NUMBER + 202_404_120_000.0).to_parquet()))


@pytest.mark.parametrize("times", [1, 2, 3])
def test_copied_rows_stay_together_and_lose_no_feature(cohort, loaded, times):
    rows = np.r_[np.arange(120), np.tile(np.arange(120), times - 1) if times > 1 else np.arange(6)]
    for frame in (cohort.iloc[rows], cohort.iloc[rows].assign(id=np.arange(len(rows)) * 3 + 5)):
        read = loaded(frame)
        assert (are_the_women(read, rows), len(read.feature_names)) == (True, 3)
        assert "stay on one side" in next(duplicates(read)).advice


def test_copies_among_many_yes_or_no_answers_are_found(loaded):
    answers = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (60, 40))).add_prefix("q")
    rows = np.arange(120) % 60
    assert are_the_women(loaded(answers.assign(diagnosis=["M", "B"] * 30).iloc[rows]), rows)


def test_coarse_rows_and_a_common_default_match_by_chance(cohort, loaded):
    grades = pd.DataFrame(np.random.default_rng(0).integers(1, 5, (120, 5))).add_prefix("grade")
    cohort.loc[:29, ["age", "size", "texture"]] = 0
    for read in map(loaded, (grades.assign(diagnosis=cohort["diagnosis"]), cohort)):
        assert read.copies is None
        assert "match by chance" in next(duplicates(read)).advice
    assert load("wbc").copies is None


@pytest.mark.parametrize(
    ("name", "positive", "patients", "features"),
    [
        ("breast-cancer-wisconsin.data", 4, 645, 9),
        ("breast-w.arff", "malignant", 699, 9),
        ("breast-cancer.data", "recurrence-events", 286, 9),
        ("coimbra.csv", 2, 116, 9),
        ("mammographic_masses.data", 1, 961, 5),
        ("mammography.csv", 1, 11183, 6),
        ("wpbc.data", "R", 198, 32),
    ],
)
def test_public_tables_raise_no_false_alarm(real_data, name, positive, patients, features):
    read = load(real_data / "tables" / name, positive=positive)
    assert (read.patients.max() + 1, len(read.feature_names)) == (patients, features)
    assert list(read.left_out) == ["time"] * (name == "wpbc.data")
