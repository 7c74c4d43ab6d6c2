"""What this computer has to run networks on."""

from dataclasses import dataclass
from functools import cache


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


def local_hardware(device: str) -> Hardware:
    from mammobench.core.methods.deep.device import precision_of, resolve_device

    device = resolve_device(device)
    return Hardware(device, precision_of(device), cores())
