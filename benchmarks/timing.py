"""What the benchmarks share: a clock, an empty store, and one way to print a ratio."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def timed(times: list[float], work: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    """What the work returns. Its seconds are added to `times`."""
    start = time.perf_counter()
    found = work(*arguments, **keywords)
    times.append(time.perf_counter() - start)
    return found


@contextmanager
def empty_cache() -> Iterator[Path]:
    with TemporaryDirectory() as folder, patch.dict(os.environ, MAMMOBENCH_CACHE=folder):
        yield Path(folder).resolve()


def report(what: str, ours: float, theirs: float, peer: str, target: float) -> None:
    """`target` is how many times as fast we mean to be."""
    ratio = theirs / ours
    verdict = f"target {target:g}x, {'met' if ratio >= target else 'MISSED'}"
    print(f"{what}: {ours:.2f} s against {theirs:.2f} s for {peer}: {ratio:.2f}x ({verdict})", flush=True)
