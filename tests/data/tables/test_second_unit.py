import pytest

from mammobench.core.api import load
from mammobench.core.data.second_file import with_second
from mammobench.core.data.units import with_unit
from mammobench.core.errors import InputError


def test_a_unit_that_the_second_file_cannot_give_is_explained(cohort, tmp_path):
    frame = cohort[["age", "diagnosis"]].assign(lesion_id=[f"L{row}" for row in range(len(cohort))])
    frame.assign(patient=[f"P{row}" for row in range(len(frame))]).to_csv(tmp_path / "a.csv", index=False)

    def joined(second):
        second.to_csv(tmp_path / "b.csv", index=False)
        return with_second(load(tmp_path / "a.csv"), tmp_path / "b.csv")

    with pytest.raises(InputError, match=r"'lesion_id' is a column of a.csv, but .* b.csv, lacks it"):
        with_unit(joined(frame.drop(columns="lesion_id")), "lesion_id")
    with pytest.raises(InputError, match=r"'lesion_id' was taken as the patient column of .* b.csv"):
        with_unit(joined(frame), "Lesion ID")
    with pytest.raises(InputError, match="no column"):
        with_unit(joined(frame), "lump")
    assert with_unit(joined(frame), "patient").unit == "patient"
