import diskcache
import numpy as np
import pytest

from mammobench.core.engine.store import Store
from mammobench.core.errors import InputError


class Trap:
    def __reduce__(self):
        return pytest.fail, ("the store unpickled a value",)


def test_a_record_comes_back_whole(tmp_path):
    Store(tmp_path).results.put(
        "key", {"note": "é"}, {"scores": np.arange(4.0)[::2], "calls": np.array([True])}
    )
    facts, arrays = Store(tmp_path).results.get("key")
    assert (facts, arrays["scores"].tolist(), arrays["calls"].tolist()) == ({"note": "é"}, [0, 2], [True])


def test_it_says_which_of_many_keys_it_lacks(tmp_path):
    shelf, keys = Store(tmp_path).results, [str(number) for number in range(40_000)]
    shelf.put_all(dict.fromkeys(("7", "39999", "other"), ({}, {})), "digest")
    assert shelf.lacking(keys) == set(keys) - {"7", "39999"}
    assert shelf.lacking([]) == set()


@pytest.mark.parametrize("planted", [Trap(), b"not a record", "text"])
def test_a_value_that_is_no_record_is_a_miss(tmp_path, planted):
    with diskcache.Cache(tmp_path / "results") as cache:
        cache["key"] = planted
    shelf = Store(tmp_path).results
    assert shelf.get("key") is None
    assert "key" not in shelf  # so it will be computed again


def test_results_are_never_evicted(tmp_path):
    Store(tmp_path)
    with diskcache.Cache(tmp_path / "results") as cache:
        assert cache.eviction_policy == "none"


def test_a_store_that_cannot_be_made_says_what_to_do(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="set MAMMOBENCH_CACHE"):
        Store(tmp_path / "file")


def test_what_is_forgotten_leaves_the_files(tmp_path):
    store = Store(tmp_path)
    store.results.put("key", {"note": "a patient's score"}, {}, "digest")
    assert store.forget("digest") == 1
    assert not any(b"a patient" in path.read_bytes() for path in tmp_path.rglob("cache.db*"))
