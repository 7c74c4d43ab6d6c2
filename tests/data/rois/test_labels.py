import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mammobench.core.data.rois.labels import SPELLINGS, class_of, read_labels
from mammobench.core.errors import InputError

CASES = st.tuples(
    st.text("ab1 ,;'é", min_size=1, max_size=6).map(lambda stem: f"x{stem}.png"),
    st.sampled_from([(name, spelling) for name in SPELLINGS for spelling in SPELLINGS[name]]),
    st.sampled_from(["007", "7", "7.0", "1e3", "P_00004", "Müller, A"]),
)


@given(
    cases=st.lists(CASES, min_size=1, max_size=6),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    delimiter=st.sampled_from(",;\t"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    style=st.sampled_from([str, str.upper, str.title, " {} ".format]),
    header=st.sampled_from([("file", "label", "patient"), ("file name", "class", "patient_id")]),
    order=st.permutations(range(4)),
    title=st.booleans(),
)
def test_every_dialect_reads_back_the_same(
    tmp_path_factory, cases, encoding, delimiter, line_end, quoting, style, header, order, title
):
    table = [[*map(style, header), "remark"]]
    table += [[file, style(spelling), patient, "a, b; c"] for file, (_, spelling), patient in cases]
    path = tmp_path_factory.mktemp("labels") / "labels.csv"
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file, delimiter=delimiter, lineterminator=line_end, quoting=quoting)
        writer.writerows([["Our study, 2024"], []] * title)
        writer.writerows([[row[place] for place in order] for row in table] + [[""] * 4])
    rows = read_labels(path)
    assert [(row.file, class_of(row.label), row.patient) for row in rows] == [
        (file, name, patient) for file, (name, _), patient in cases
    ]
    assert rows[0].line == 2 + 2 * title


def test_labels_that_settle_nothing_have_no_class():
    assert class_of("Benign without callback") == "benign"
    assert [class_of(label) for label in ("0", "1", "unproven", "mass", "")] == [None] * 5


@pytest.mark.parametrize(("text", "found"), [("", "it is empty"), ("a.png,benign\n", "'a.png,benign'")])
def test_a_missing_header_is_explained(tmp_path, text, found):
    (tmp_path / "labels.csv").write_text(text)
    with pytest.raises(InputError, match=f"needs a header with the columns file, label.*{found}"):
        read_labels(tmp_path / "labels.csv")
