import numpy as np
import pandas as pd
import pytest

from mammobench.core.data.tables.choices import Choices, propose
from mammobench.core.data.tables.conversion import to_dataset
from mammobench.core.data.tables.reader import read_table
from mammobench.core.errors import InputError
from mammobench.core.options import parse_words

ROWS = 24
SIZE = np.linspace(1.25, 30, ROWS)


def table(header=True, **columns):
    """Short columns repeat."""
    columns = columns | {"size": SIZE} | ({} if "outcome" in columns else {"outcome": ["M", "B"]})
    frame = pd.DataFrame({name: np.resize(np.array(cells, object), ROWS) for name, cells in columns.items()})
    return read_table(frame.to_csv(index=False, header=header).encode(), "t.csv")


def dataset(table, **given):
    return to_dataset(table, propose(table, **given).choices)


@pytest.mark.parametrize(
    ("labels", "disease"),
    [
        (["B", "M"], "M"),
        (["Cancer", "healthy"], "Cancer"),
        (["benign tumour", "malignant tumour"], "malignant tumour"),
        (["non-malignant", "malignant"], "malignant"),
        (["no-recurrence-events", "recurrence-events"], "recurrence-events"),
        (["negative", "positive"], "positive"),
        (["cancer present", "cancer absent"], "cancer present"),
        (["present", "cancer absent"], None),
        (["progression", "stable disease"], None),
        (["DCIS", "phyllodes tumour"], None),
        (["malignant", "other"], "malignant"),
        (["M", "F"], None),
        (["yes", "no"], None),
        ([0, 1], None),
        ([2, 4], None),
        (["normal", "benign"], None),
        (["normal", "benign", "malignant"], None),
    ],
)
def test_words_settle_the_disease_and_codes_do_not(labels, disease):
    read = table(outcome=labels)
    proposal = propose(read)
    assert proposal.choices == Choices("outcome", (disease,) if disease else ())
    assert proposal.counts == {str(label): ROWS // len(labels) for label in labels}
    if not disease:
        with pytest.raises(InputError, match=rf"'{labels[0]}' \({ROWS // len(labels)}\).*`positive=`"):
            to_dataset(read, proposal.choices)


def test_the_outcome_is_not_a_sex_or_a_receptor():
    assert (
        propose(table(outcome=[0, 1], sex=["M", "F"], er=["positive", "negative"])).choices.target
        == "outcome"
    )
    assert propose(table(outcome=SIZE, cancer=["no", "yes"])).choices == Choices("cancer", ("yes",))
    with pytest.raises(InputError, match="not clear which column"):
        dataset(table(outcome=SIZE))


@pytest.mark.parametrize(
    ("rival", "heading", "labels", "target"),
    [
        ("radiologist", "histology", ["benign", "malignant"], "histology"),
        ("radiologist", "cancer", ["no", "yes"], "cancer"),
        ("radiologist", "surgeon", ["benign", "malignant"], None),
        ("radiologist", "biopsy result", [0, 1], None),
        ("first diagnosis", "second diagnosis", ["benign", "malignant"], None),
    ],
)
def test_of_two_likely_outcomes_the_heading_decides_or_the_user_does(rival, heading, labels, target):
    read = table(**{rival: ["malignant", "benign", "benign"], heading: labels}, outcome=SIZE)
    assert propose(read).choices.target == target


def test_a_receptor_that_comes_first_is_not_run_as_the_disease_unasked():
    read = table(er=["positive", "negative"], outcome=SIZE)
    assert propose(read).choices == Choices("er", ())
    assert propose(read, target="er").choices == Choices("er", ("positive",))


def test_several_labels_can_be_the_disease():
    read = dataset(
        table(outcome=["normal", "DCIS", "invasive, ductal"]), positive=["dcis", "invasive, ductal"]
    )
    assert (read.truth[:3].tolist(), read.negative) == ([0, 1, 1], "normal")


@pytest.mark.parametrize(
    ("columns", "reason"),
    [
        ({"n": range(1, ROWS + 1)}, "a row number"),
        ({"Unnamed: 0": [0, 1, 2, 3]}, "a row number"),
        ({"index": range(0, 3 * ROWS, 3)}, "a row number"),
        ({"scanner_id": [1, 2]}, "an id"),
        ({"seen": ["2021-03-01", "2 May 2020"]}, "dates"),
        ({"seen": [44000 + row * 7 % 31 for row in range(ROWS)]}, "dates"),
        ({"exam date": [44000, 44100, 43000]}, "dates"),
        ({"remark": [f"seen by {'x' * n}" for n in range(ROWS)]}, "text with 24 different values"),
        ({"sex": ["F"]}, "one value only"),
        ({"unused": [""]}, "empty"),
    ],
)
def test_columns_left_out_have_a_reason(columns, reason):
    (name,) = columns
    assert propose(table(**columns)).reasons == {name: reason}
    read = dataset(table(**columns))
    assert (read.feature_names, list(read.attributes), read.groups) == (("size",), [name], None)
    assert f"Left out: '{name}' ({reason})." in read.notes


@pytest.mark.parametrize("name", ["patient age", "platelets", "lipid", "index", "case", "sample"])
def test_measurements_are_not_taken_for_ids(name):
    values = {
        "patient age": range(30, 30 + ROWS),
        "platelets": SIZE[::-1] // 1 * 10_000,
        "case": [0, 1, 1],
        "sample": SIZE,
    }.get(name, [51, 47, 63])
    assert dataset(table(**{name: values})).feature_names == (name, "size")


def test_ids_become_groups_and_a_patient_beats_an_image():
    read = dataset(table(image_id=range(500, 500 + 2 * ROWS, 2), patientID=[10, 9, 100]), drop=["image_id"])
    assert (read.feature_names, read.patients[:3].tolist()) == (("size",), [1, 0, 2])
    assert dataset(table(patient=["007", "7", "08"])).groups[:3].tolist() == ["007", "7", "08"]
    assert dataset(table(False, code=np.arange(ROWS) // 2 * 7 + 900_000)).has_repeated_patients


TWICE = np.arange(120) // 2
MIXED = TWICE * 37 % 60


def cohort(name, cells, first=False):
    frame = pd.DataFrame({"size": np.linspace(1.25, 30, 120), "outcome": np.resize(["M", "B"], 120)})
    frame.insert(0 if first else 1, name, cells)
    return dataset(read_table(frame.to_csv(index=False).encode()))


@pytest.mark.parametrize(
    ("name", "cells", "first"),
    [
        *(
            (name, MIXED + 100, False)
            for name in (
                *("ref", "Ref No", "hospital_number", "NHS number", "patient_ref", "Patientin", "pt"),
                *("empi_anon", "medical record number", "bcr_patient_barcode", "Patient number (anon)"),
            )
        ),
        ("trial code", MIXED * 7 + 400_000, False),
        ("Kennung", TWICE * 3 + 1001, True),
        ("Kennung", [f"K{each:03}" for each in MIXED], False),
        ("patient id", MIXED + 0.5, False),
        ("id", np.arange(120) // 24, False),
    ],
)
def test_ids_under_many_headings_group_the_rows(name, cells, first):
    read = cohort(name, cells, first)
    assert (read.feature_names, len(set(read.patients))) == (("size",), len(set(cells)))


@pytest.mark.parametrize(
    ("name", "cells", "first"),
    [
        ("pT", MIXED % 4 + 1, False),
        ("pT", [f"T{each % 4}" for each in MIXED], False),
        ("PT", MIXED / 10 + 10, False),
        ("original_glcm_Id", MIXED / 61, False),
        ("biopsy number", MIXED % 7, False),
        ("platelet number", MIXED * 1000 + 150_000, True),
        ("copy number", (MIXED + 10) ** 3, False),
        ("transcript number", MIXED, False),
        ("age", TWICE + 25, True),
        ("year", TWICE // 4 + 2001, True),
        ("stage", [f"T{each % 4}N{each % 3}M0" for each in MIXED], False),
    ],
)
def test_measurements_that_resemble_ids_stay_features(name, cells, first):
    read = cohort(name, cells, first)
    assert (name in read.feature_names, read.groups) == (True, None)


def test_an_id_that_repeats_is_the_patient_and_a_heading_beats_a_guess():
    codes = [f"K{each // 2:03}" for each in range(ROWS)]
    assert propose(table(Kennung=codes, id=range(1, 3 * ROWS, 3))).choices.group == "Kennung"
    assert propose(table(Kennung=codes, id=[1, *range(1, 3 * ROWS, 3)])).choices.group == "id"


def test_a_stray_word_among_numbers_with_a_unit_is_a_gap():
    read = dataset(table(width=["n.d.", *(f"{each} mm" for each in range(5, 4 + ROWS))]))
    np.testing.assert_array_equal(read.features[:3, 0], [np.nan, 5, 6])
    assert dataset(table(width=["12 mm", "2 cm", "2 cm"])).categories == {0: ("12 mm", "2 cm")}


@pytest.mark.parametrize("name", ["St Mary", "Patient {}"])
def test_a_last_case_with_many_gaps_is_no_footnote(name):
    rows = [f"{name.format(each)},M,1,2,3,4" for each in range(8)]
    text = "\n".join(["who,class,a,b,c,d", *rows, f"{name.format(8)},B,1,,,", "Source: the registry"])
    assert read_table(text.encode()).lines.tolist() == list(range(2, 11))


def test_blank_ids_are_neither_one_patient_nor_passed_over():
    read = dataset(table(patient=[1.0, 2.0, 3.0, "", "unknown", 1]))
    assert read.patients.max() + 1 == 3 + 8
    assert any("8 rows with no patient id: line 5, 6" in note for note in read.notes)


def test_categories_do_not_depend_on_order_or_spelling():
    columns = {"er": ["-", "+", "?"], "drug": ["none", " Tam", "tam", "Tam"], "smoker": [True, False]}
    read = dataset(table(**columns), keep=["smoker"])
    assert read.categories == {0: ("+", "-"), 1: ("none", "Tam"), 2: ("False", "True")}
    np.testing.assert_array_equal(read.features[:3, :3], [[1, 0, 1], [0, 1, 0], [np.nan, 1, 1]])
    assert dataset(table(birads=[3, "4a", "4b", 5, 5])).categories == {0: ("3", "4a", "4b", "5")}


@pytest.mark.parametrize("word", ["pending", "inf", "1e999", "1e300", "n.d."])
def test_a_stray_word_is_named_and_becomes_a_gap(word):
    read = dataset(table(grade=[1, 2, word, *[3] * (ROWS - 3)]))
    assert (read.categories, np.flatnonzero(read.incomplete).tolist()) == ({}, [2])
    assert f"'grade' holds numbers, so these were read as gaps: '{word}' on line 4." in read.notes


def test_rows_without_an_outcome_are_counted_and_the_rest_keep_their_numbers():
    read = dataset(table(outcome=["M", "", "B", "?"]))
    assert read.case_names.tolist() == list(range(0, ROWS, 2))
    assert read.features[:, 0].tolist() == SIZE[::2].tolist()
    assert any("12 rows with no outcome" in note for note in read.notes)


def test_repeated_headings_both_stay():
    read = dataset(read_table(b"a,a,class\n1,2,M\n3,5,B\n"))
    assert (read.feature_names, read.features.tolist()) == (("a", "a (column 2)"), [[1, 2], [3, 5]])


@pytest.mark.parametrize(
    "choices",
    [
        Choices("outcome", ("a, b",), "patient", ("n",)),
        Choices("outcome", ("a, b", "c"), None, ("patient", "x, y")),
        Choices("3", ("1",), "x, y", ("outcome",)),
    ],
)
def test_the_options_load_the_same_dataset_again(choices):
    columns = {"n": range(ROWS), "patient": [1, 2, 3], "x, y": [4, 5, 6, 7], "3": [0, 1]}
    read = table(**columns, outcome=["a, b", "c", "d"])
    first = to_dataset(read, choices)
    again = dataset(
        read, **{k: v if k in ("target", "group") else parse_words(v) for k, v in first.options.items()}
    )
    assert (again.digest, again.patients.tolist()) == (first.digest, first.patients.tolist())


@pytest.mark.parametrize(
    ("columns", "given", "message"),
    [
        ({"outcome": ["M"]}, {}, r"only the label 'M' \(24\)"),
        ({}, {"positive": ["X"]}, "has no label 'X'"),
        ({}, {"positive": ["M", "B"]}, "Every label"),
        ({}, {"target": "outcom"}, "Did you mean 'outcome'"),
        ({}, {"drop": ["size"]}, "no column left"),
        ({}, {"target": "outcome", "group": "2"}, "is the outcome"),
        ({}, {"drop": ["size"], "keep": ["1"]}, "both `drop=` and `keep=`"),
    ],
)
def test_impossible_choices_say_why(columns, given, message):
    with pytest.raises(InputError, match=message):
        dataset(table(**columns), **given)
