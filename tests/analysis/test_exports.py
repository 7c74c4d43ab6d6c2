import csv
import io

import pandas as pd
import pytest

from mammobench.core.data.tables.writer import to_csv


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("=1+1", "'=1+1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("-2+3", "'-2+3"),
        (" +A1", "' +A1"),
        ("\t=A1", "'\t=A1"),
        ("-1", "-1"),
        ("+0.5", "+0.5"),
        ("a=b, c", "a=b, c"),
        ("böse", "böse"),
    ],
)
def test_text_stays_text_in_a_spreadsheet(text, written):
    table = pd.DataFrame({text: [text, None], "score": [-0.5, 1]})
    rows = list(csv.reader(io.StringIO(to_csv(table).decode())))
    assert rows == [[written, "score"], [written, "-0.5"], ["", "1.0"]]
