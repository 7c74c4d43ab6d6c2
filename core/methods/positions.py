"""Where a parameter's slider can stop."""

import math

from mammobench.core.options import Param

MAX_STEPS = 50


def numeric_positions(param: Param) -> list[float]:
    """Round values across its range, with its default among them. Empty if it takes only words."""
    if param.number is None:
        return []
    if param.log:
        decades = range(math.floor(math.log10(param.low)), math.ceil(math.log10(param.high)) + 1)
        digits = (1, 2, 3, 5, 7) if param.number is int else (1, 3)
        found = [float(f"{digit}e{decade}") for decade in decades for digit in digits]
    else:
        step = _round_step((param.high - param.low) / MAX_STEPS, whole=param.number is int)
        found = [
            round(count * step, 10) for count in range(int(param.low / step), int(param.high / step) + 1)
        ]
    found += [param.low, param.high, *([] if isinstance(param.default, str) else [param.default])]
    return [param.number(value) for value in sorted(set(found)) if param.low <= value <= param.high]


def _round_step(least: float, whole: bool) -> float:
    decade = 10 ** math.floor(math.log10(least))
    step = next(digit * decade for digit in (1, 5, 10) if digit * decade >= least)
    return max(step, 1) if whole else step
