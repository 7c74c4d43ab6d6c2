import csv
import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from mammobench.core.api import load
from mammobench.core.data import limits
from mammobench.core.data.tables.choices import propose
from mammobench.core.data.tables.conversion import to_dataset
from mammobench.core.data.tables.reader import read_table
from mammobench.core.errors import InputError

HEADER = ["patient id", "radius", "area", "age", "site", "diagnosis"]
SITES = ("Leeds", "Paris, Nord", "Zürich")


def dataset(content, **given):
    table = read_table(content if isinstance(content, bytes) else content.encode(), "t.csv")
    return to_dataset(table, propose(table, **given).choices)


def cases(seed, count=24):
    """The rows, and the features and outcomes that they must give."""
    random = np.random.default_rng(seed)
    radius = random.normal(size=count) * 10.0 ** random.integers(-7, 7, count)
    radius[random.choice(count, 3)] = np.nan
    area, age = random.uniform(1, 3000, count).round(3), random.integers(30, 90, count)
    site, truth = random.permutation(count) % 3, random.permutation(count) % 2
    rows = [
        [700_000 + 13 * (row // 2), radius[row].item(), area[row].item(), age[row].item(), SITES[site[row]]]
        for row in range(count)
    ]
    rows = [[*row, ("benign", "malignant")[side]] for row, side in zip(rows, truth, strict=True)]
    return rows, np.column_stack([radius, area, age, site]), truth


def assert_reads_back(content, features, truth):
    read = dataset(content)
    np.testing.assert_array_equal(read.features, features)
    assert read.truth.tolist() == truth.tolist()
    assert read.groups.tolist() == [700_000 + 13 * (row // 2) for row in range(len(truth))]
    assert read.categories == {3: SITES}
    return read


@settings(max_examples=100)
@given(
    seed=st.integers(0, 999),
    marks=st.sampled_from([",.", ";,", ";.", "\t.", "\t,", "|.", ",,"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    gap=st.sampled_from(["", "?", "NA", "n/a", "NaN"]),
    forms=st.sets(
        st.sampled_from(["title", "no header", "index", "blanks", "trailing", "footnote", "untidy labels"])
    ),
)
def test_every_dialect_reads_back_the_same(seed, marks, encoding, line_end, quoting, gap, forms):
    rows, features, truth = cases(seed)
    for place, row in enumerate(rows):
        row[1:3] = [gap if np.isnan(value) else repr(value).replace(".", marks[1]) for value in row[1:3]]
        if "untidy labels" in forms:
            row[-1] = (str.upper, str.title, " {} ".format)[place % 3](row[-1])
    header = [*HEADER, *[""] * ("trailing" in forms)]
    if "index" in forms:
        header, rows = ["", *header], [[place, *row] for place, row in enumerate(rows)]
    rows = rows if "no header" in forms else [header, *rows]
    if "blanks" in forms:
        rows = [["", *row[:3], "", *row[3:]] for row in rows]
        rows[5:5] = [[], [""] * len(rows[0])]
    rows = [["Our study, 2024"], []] * ("title" in forms) + rows
    rows += [[], ["Source: the registry"]] * ("footnote" in forms)
    file = io.StringIO(newline="")
    csv.writer(file, delimiter=marks[0], lineterminator=line_end, quoting=quoting).writerows(rows)
    read = assert_reads_back(file.getvalue().encode(encoding), features, truth)
    assert "no header" in forms or read.feature_names == tuple(HEADER[1:5])


@settings(max_examples=4)
@given(seed=st.integers(0, 999))
def test_every_format_gives_one_digest(seed):
    rows, features, truth = cases(seed)
    frame = pd.DataFrame(rows, columns=HEADER)
    # openpyxl writes 16 digits, which is one short of any float.
    frame["radius"] = features[:, 0] = [float(f"{value:.15g}") for value in features[:, 0]]
    workbook = io.BytesIO()
    with pd.ExcelWriter(workbook, engine="openpyxl") as writer:
        pd.DataFrame({"About": ["Exported in May"]}).to_excel(writer, sheet_name="Cover")
        frame.to_excel(writer, sheet_name="Cases", startrow=2, startcol=1)
    arff = (
        "% made up\n@RELATION cases\n" + "".join(f"@attribute '{name}' real\n" for name in HEADER) + "@data\n"
    )
    files = [
        frame.to_csv(index=False).encode(),
        frame.to_csv(index_label=False).encode(),  # as R writes row names
        frame.to_csv(index=False, sep=" ").encode(),
        workbook.getvalue(),
        frame.set_axis(np.arange(len(frame)) ** 2).astype({"site": "category"}).to_parquet(),
        (arff + frame.to_csv(index=False, header=False, quotechar="'", na_rep="?")).encode(),
    ]
    assert len({assert_reads_back(file, features, truth).digest for file in files}) == 1


@pytest.mark.parametrize(
    ("name", "positive", "same_as", "cases"),
    [
        ("wdbc.data", [], "wdbc", (569, 212)),
        ("wdbc_kaggle_data.csv", [], "wdbc", (569, 212)),
        ("breast-cancer-wisconsin.data", ["4"], "wbc", (699, 241)),
        ("breast-w.arff", [], "wbc", (699, 241)),
        ("breast-cancer.data", [], None, (286, 85)),
        ("mammography.csv", ["1"], None, (11183, 260)),
    ],
)
def test_real_files(real_data, name, positive, same_as, cases):
    read = load(real_data / "tables" / name, positive=positive)
    assert (len(read), read.truth.sum()) == cases
    assert not same_as or read.digest == load(same_as).digest
    assert name != "breast-cancer-wisconsin.data" or (read.patients == load("wbc").patients).all()


@pytest.mark.parametrize(
    ("area", "size", "expected"),
    [
        (["1,234", "2,500"], ["1,5", "2"], [1.234, 2.5]),
        (["1,234", "2,500"], ["1.5", "2"], [1234, 2500]),
        (["1.234", "987"], ["1,5", "2"], [1234, 987]),
        (["1.234", "987"], ["1", "2"], [1.234, 987]),
        (["1.234,5", "1 000"], ["1", "2"], [1234.5, 1000]),
        (["12 mm", "−3.5 mm"], ["1", "2"], [12, -3.5]),
    ],
)
def test_the_file_settles_its_decimal_mark(area, size, expected):
    text = f"area;size;class\n{area[0]};{size[0]};M\n{area[1]};{size[1]};B\n"
    assert dataset(text).features[:, 0].tolist() == expected


@pytest.mark.parametrize(
    "header",
    [
        "0,1,2,3",
        "400,410,420,outcome",
        "a,b,c,d\nmm,mm,kg,",
        ",size,,\na,b,c,d",
        "NA,K,Cl,class",
        "Study, 2024, May\na,b,c,d",
    ],
)
def test_unusual_headers_are_not_cases(header):
    table = read_table((header + "\n" + "1.5,2,3,M\n2.5,3,4,B\n" * 3).encode())
    assert (table.has_header, len(table)) == (True, 6)


@pytest.mark.parametrize("first", ["?,?,3,M", "oops,2,3,M", ",,3,"])
def test_a_flawed_first_case_is_not_a_header(first):
    table = read_table((first + "\n" + "1.5,2,3,M\n2.5,3,4,B\n" * 3).encode())
    assert (table.has_header, len(table)) == (False, 7)


def test_a_stray_word_under_the_header_is_not_a_second_header():
    table = read_table(b"size,class\npending,M\n" + b"1.5,M\n2.5,B\n" * 3)
    assert (list(table.places), len(table)) == (["size", "class"], 7)


def test_lines_are_those_of_the_file():
    table = read_table(b'Title\n\na,b,c\n1,"two\nlines",M\n\n2,x\na,b,c\n3,y,B\nTotal,,6')
    assert table.lines.tolist() == [4, 7, 9]
    assert table.head()["c"].tolist() == ["M", "", "B"]
    assert "too few cells" in table.notes[0]
    assert table.notes[1].endswith("line 1, 8, 10.")


def test_a_cell_merged_down_counts_for_each_of_its_rows():
    book, file = Workbook(), io.BytesIO()
    for row in [[], [None, "patient", "size"], [None, 7, 1.5], [None, None, 2.5], [None, 8, 3.5]]:
        book.active.append(row)
    book.active.merge_cells("B3:B4")
    book.save(file)
    assert read_table(file.getvalue()).head()["patient"].to_dict() == {3: "7", 4: "7", 5: "8"}


def far_corner():
    book, file = Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(file)
    return file.getvalue()


def zipped():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("a.csv", "a,b")
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b",,\n,,\n", "no rows of data"),
        (b"a,b,class\n", "no rows of data"),
        (b"1\n2\n3\n", "only one column"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81", "not text"),
        (b"<!DOCTYPE html>", "web page"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"PAR1\x15 cut short", "damaged"),
        (zipped, "no Excel workbook"),
        (far_corner, "cells, over the limit"),
        (b"@relation r\n@attribute a real\n@data\n{0 1}", "sparse ARFF"),
        (b'a,class\n5,M\n"1,234",B\n', "line 3: '1,234' in 'a' could be 1234 or 1.234"),
        (b"a,b,class\n" + b"1,2,M\n" * 20 + b"1,2,5,B\n", "line 22 has more cells"),
        (b'a,b,class\n1,2,M\n3,4,"B\n5,6,M\n7,8,B\n', "line 3 opens a quote"),
        (b'a,b,class\n1,2,M\n3,"4,B\n5,6,M\n7,8,B\n', "line 3 opens a quote"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(content, message):
    with pytest.raises(InputError, match=message):
        dataset(content() if callable(content) else content)


@pytest.mark.parametrize(
    ("limit", "form"),
    [
        (limit, form)
        for limit in ("TABLE_BYTES", "ROWS", "COLUMNS", "CELLS")
        for form in ("csv", "xlsx", "parquet")
    ]
    + [("UNPACKED_TABLE_BYTES", "xlsx"), ("UNPACKED_TABLE_BYTES", "parquet")],
)
def test_limits_hold_in_every_format(monkeypatch, limit, form):
    frame, file = pd.DataFrame(cases(0)[0], columns=HEADER), io.BytesIO()
    {"csv": frame.to_csv, "xlsx": frame.to_excel, "parquet": frame.to_parquet}[form](file)
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(InputError, match="over the limit of 5"):
        read_table(file.getvalue())


def test_repeated_text_in_parquet_counts_at_its_full_size(monkeypatch):
    content = pd.DataFrame({"a": ["x" * 1000] * 1000, "b": 1}).to_parquet()
    monkeypatch.setattr(limits, "UNPACKED_TABLE_BYTES", 500_000)
    with pytest.raises(InputError, match="bytes unpacked"):
        read_table(content)


@pytest.mark.parametrize(
    ("encoding", "heading", "label"),
    [
        ("cp1250", "średnica guza", "złośliwy"),
        ("cp1251", "размер опухоли", "злокачественная"),
        ("cp1252", "Größe", "bösartig"),
        ("utf-16-le", "Größe", "bösartig"),
    ],
)
def test_words_survive_the_encodings_of_spreadsheets(encoding, heading, label):
    table = read_table((f"{heading};class\n" + f"1,5;{label}\n2,5;B\n" * 5).encode(encoding))
    assert table.records()[0] == {heading: "1,5", "class": label}


def test_text_cut_in_the_middle_of_a_letter_is_explained():
    with pytest.raises(InputError, match="cut short"):
        read_table("a,b\n1,2".encode("utf-16")[:-1])
