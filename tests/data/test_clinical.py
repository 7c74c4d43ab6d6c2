"""The two harder tables, and imports that have their names."""

import numpy as np
import pandas as pd
import pytest

from mammobench.core.cli.main import main
from mammobench.core.data import registry
from mammobench.core.data.reading import Reading
from mammobench.core.data.second_file import with_second
from mammobench.core.errors import InputError


def test_coimbra_has_cancer_as_the_positive_class():
    data = registry.load("coimbra")
    assert (data.features.shape, data.truth.sum(), data.incomplete.sum()) == ((116, 9), 64, 0)
    first = dict(zip(data.feature_names, data.features[0], strict=True))
    assert (first["Age"], first["Glucose"], first["MCP.1"], data.truth[0]) == (48, 70, 417.114, 0)


def test_the_masses_have_categories_and_keep_bi_rads_out_of_the_predictors():
    data = registry.load("mammographic-mass")
    assert (data.features.shape, data.truth.sum(), data.reference) == ((961, 4), 445, "BI-RADS:4")
    age, shape, margin, density = data.features[0]
    words = data.categories[1][int(shape)], data.categories[2][int(margin)]
    assert (age, *words, density) == (67, "lobular", "spiculated", 3)
    grades = pd.Series(data.attributes["BI-RADS"])
    assert grades.value_counts().to_dict() == {4: 547, 5: 346, 3: 36, 2: 14, 6: 11}
    assert grades.isna().sum() == 2 + 5  # blank, and incomplete


@pytest.mark.parametrize(
    ("name", "file", "reading"),
    [
        ("coimbra", "coimbra.csv", {"positive": 2}),
        (
            "mammographic-mass",
            "mammographic_masses.data",
            {"positive": 1, "drop": 1, "categorical": ["Shape", "Margin"]},
        ),
    ],
)
def test_they_are_the_published_files(real_data, name, file, reading):
    ours, theirs = registry.load(name), registry.load(real_data / "tables" / file, Reading.of(**reading))
    np.testing.assert_array_equal(ours.features, theirs.features)
    np.testing.assert_array_equal(ours.truth, theirs.truth)
    np.testing.assert_array_equal(ours.patients, theirs.patients)


@pytest.mark.parametrize("name", ["coimbra", "mammographic-mass"])
def test_the_glossary_explains_every_column(name):
    data = registry.load(name)
    assert set(registry.glossary_of(data)[1]) == {*data.feature_names, *data.attributes}


def test_a_second_file_must_name_its_shapes_and_not_number_them(tmp_path):
    masses, path = registry.load("mammographic-mass"), tmp_path / "new.csv"
    path.write_text("Age,Shape,Margin,Density\n67,lobular,spiculated,3\n43,round,obscured,2\n")
    np.testing.assert_array_equal(with_second(masses, path).features[-2], masses.features[0])
    path.write_text("Age,Shape,Margin,Density\n67,3,5,3\n43,1,3,2\n")
    with pytest.raises(InputError, match="codes 'Shape' as numbers, where Mammographic masses has words"):
        with_second(masses, path)


def test_an_import_keeps_its_name(empty_cache, tmp_path):
    sizes = np.random.default_rng(0).normal(size=(40, 2))
    frame = pd.DataFrame(sizes, columns=["width", "height"]).assign(diagnosis=["benign", "malignant"] * 20)
    frame.to_csv(tmp_path / "coimbra.csv", index=False)
    assert main(["import", "table", str(tmp_path / "coimbra.csv")]) == 0
    mine = registry.load("coimbra", Reading.of(drop="height"))
    assert (len(mine), mine.feature_names, registry.glossary_of(mine)) == (40, ("width",), None)
    assert [each.label for each in registry.listed() if each.name == "coimbra"] == ["coimbra"]
    assert registry.names().count("coimbra") == 1
