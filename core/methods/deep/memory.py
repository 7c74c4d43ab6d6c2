"""How a network gets its memory, and what it says when there is none."""

import ctypes
import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_MMAP_MAX = -1, -3, -4  # from glibc's malloc.h
# Only CUDA's allocator has an exception class of its own. The last two are cuBLAS's or cuDNN's, and MPS's.
_REFUSED = re.compile(
    "out of memory|can't allocate memory|not enough memory|ALLOC(ATION)?_FAILED|Invalid buffer size"
)


@contextmanager
def reusing_freed_memory() -> Iterator[None]:
    """Have glibc keep large freed blocks until the end, instead of returning each to the system.

    Every step frees and allocates the same tensors, and torch has no cache for them on the CPU.
    Faulting their pages in again can take longer than the arithmetic.
    """
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    libc = ctypes.CDLL(None)
    libc.mallopt(M_MMAP_MAX, 0)
    libc.mallopt(M_TRIM_THRESHOLD, -1)
    try:
        yield
    finally:
        # mallopt stops glibc from raising its thresholds as it goes, so leave them where that ends.
        libc.mallopt(M_MMAP_MAX, 65536)
        libc.mallopt(M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(M_TRIM_THRESHOLD, 64 << 20)
        libc.malloc_trim(0)


@contextmanager
def explaining_out_of_memory(device: str) -> Iterator[None]:
    """Turn each allocator's own way of failing into one MemoryError that gives the fix."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and not _REFUSED.search(str(error)):
            raise
        other = "close other programs" if device == "cpu" else 'run it with `device="cpu"`'
        raise MemoryError(
            f"The network ran out of memory on the {'CPU' if device == 'cpu' else 'GPU'}. "
            f"Lower its batch_size, input_size or hidden sizes, or {other}."
        ) from error
