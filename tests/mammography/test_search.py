import pytest

from mammobench.core.mammography.digitisers import DBA
from mammobench.core.mammography.readers.ddsm import index_ddsm
from mammobench.core.mammography.viewing import choices, search
from tests.mammography.examples import LESION, overlay, write_case


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    root = tmp_path_factory.mktemp("ddsm")
    two = overlay(("MALIGNANT", LESION), ("BENIGN", LESION)).replace("OVAL-LOBULATED", "ROUND", 1)
    (write_case(root, 1, "MALIGNANT") / "B_0001_1.LEFT_CC.OVERLAY").write_text(two)
    write_case(root, 2, "MALIGNANT")
    write_case(root, 3, digitiser=DBA)
    return index_ddsm(root).cases


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ({"volume": []}, "312"),
        ({"volume": ["normal"]}, "3"),
        ({"density": ["2", "4"]}, "31"),
        ({"digitiser": [DBA], "assessment": ["4"]}, ""),
        ({"pathology": ["benign"], "subtlety": ["3"]}, "1"),
        ({"pathology": ["malignant"], "keywords": ["shape: oval"]}, "2"),  # of one finding, not of two
        ({"keywords": ["shape: round", "margins: ill defined"]}, "1"),
        ({"keywords": ["shape: round", "shape: oval"]}, ""),
    ],
)
def test_search(cases, query, found):
    assert "".join(case.patient[-1] for case in search(cases, query)) == found


def test_choices_are_the_values_that_occur(cases):
    assert choices(cases)["volume"] == ["cancer", "normal"]
    assert list(choices(cases[:1])) == ["volume", "density", "digitiser"]
