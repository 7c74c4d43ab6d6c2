import io
from pathlib import Path

import numpy as np
import pytest

from mammobench.core.analysis.compare.leaderboard import leaderboard
from mammobench.core.engine import saved
from mammobench.core.errors import InputError

# Never make it again: it proves that this release opens what the first one wrote.
FORMAT_1 = Path(__file__).parent / "format_1.mammobench"


def test_format_1_still_opens():
    results = saved.read(FORMAT_1)
    table = leaderboard(results)
    assert table["method"].tolist() == ["RFE (3) + LDA", "Baseline: always benign", "RFE (3) + CNN"]
    assert table.iloc[0][["tp", "fp", "tn", "fn"]].tolist() == [210, 7, 451, 31]
    assert table["note"].iloc[-1] == "CNN needs images."
    assert (results.cohort.positive, results.cohort.patients.max() + 1) == ("malignant", 645)
    assert [len(fit.diagnostics["kept"]) for fit in results.outcomes[0].fits] == [3, 3]


def test_a_changed_bit_gives_the_message_or_the_same_scores():
    content, scores = FORMAT_1.read_bytes(), saved.read(FORMAT_1).outcomes[0].fits[0].scores
    directory = content.index(b"PK\x01\x02")  # its flags and offsets have no checksum
    messages = set()
    for place in (100, *range(directory, directory + 46), *range(len(content) - 22, len(content))):
        for bit in (1, 4, 64):
            changed = bytearray(content)
            changed[place] ^= bit
            try:
                assert np.array_equal(saved.read(io.BytesIO(changed)).outcomes[0].fits[0].scores, scores)
            except InputError as error:
                messages.add(str(error))
    assert messages == {"The file is damaged, or is not a saved comparison. Save it again."}


def test_a_newer_format_asks_for_an_upgrade(monkeypatch):
    monkeypatch.setattr(saved, "FORMAT", 0)
    with pytest.raises(InputError, match="saved by a newer mammobench"):
        saved.read(FORMAT_1)
