"""What this computer has to fit on: its cores, its memory and its device."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil

CONTAINER = Path("/sys/fs/cgroup")


@dataclass(frozen=True)
class Hardware:
    """Networks repeat only where all of this is equal, so it is part of their keys."""

    device: str
    precision: str
    threads: int


@cache
def cores() -> int:
    from joblib import cpu_count  # which knows of affinity and containers' quotas

    return cpu_count()


def free_memory() -> int:
    """Bytes. In a container psutil sees the host's, so its own limit counts too."""
    free = psutil.virtual_memory().available
    try:
        held = dict(line.split() for line in (CONTAINER / "memory.stat").read_text().splitlines())["anon"]
        return min(free, int((CONTAINER / "memory.max").read_text()) - int(held))
    except (OSError, KeyError, ValueError):  # no container, or its limit is "max"
        return free


def local_hardware(device: str) -> Hardware:
    from mammobench.core.methods.deep.device import precision_of, resolve_device

    device = resolve_device(device)
    return Hardware(device, precision_of(device), cores())
