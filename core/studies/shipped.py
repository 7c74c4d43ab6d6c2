"""The studies' results that ship as saved comparisons, so that the page opens at once."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from importlib.metadata import PackageNotFoundError

import numpy as np

from mammobench.core.engine import saved
from mammobench.core.engine.experiment import Experiment
from mammobench.core.engine.plan import MAX_FITS
from mammobench.core.engine.results import Results
from mammobench.core.engine.spaces import spaces
from mammobench.core.engine.splits import Split
from mammobench.core.engine.tasks import library_version
from mammobench.core.errors import InputError
from mammobench.core.memory import remembered
from mammobench.core.storage import SHIPPED_COMPARISONS, check_writable, write_file

from .spec import Asked, Part, Study
from .spread import is_complete

FOLDER = SHIPPED_COMPARISONS / "studies"
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "xgboost")


def file_name(study: Study, part: Part, practice: str) -> str:
    ending = "-today" if practice == "today" and part.today else ""
    return f"{study.name}-{part.name}{ending}{saved.SUFFIX}"


@remembered
def shipped(study: Study, part: Part, practice: str) -> Results | None:
    """None if the file is missing, damaged, or holds another experiment than the part's."""
    try:
        results = saved.read(FOLDER / file_name(study, part, practice))
    except InputError:
        return None
    return results if _matches(results, part.experiment(practice)) else None


def _matches(results: Results, experiment: Experiment) -> bool:
    return (
        results.settings == experiment.settings
        and results.origin["digest"] == experiment.dataset.digest
        and [outcome.combination for outcome in results.outcomes]
        == [space.row for space in spaces(experiment, MAX_FITS)]
    )


def or_fitted(study: Study, parts: Sequence[Part], asked: Asked) -> dict[Part, Results]:
    """Each part's results: those that ship, unless they are missing or fresh ones are asked for."""
    if asked.save:
        check_writable(asked.save / file_name(study, parts[0], asked.practice))
    kept = () if asked.rerun or asked.save else parts
    results = {part: found for part in kept if (found := shipped(study, part, asked.practice))}
    results |= asked.fit([part for part in parts if part not in results])
    for part, found in results.items():
        if asked.save and is_complete(found):
            content = to_bytes(study, asked.practice, found)
            write_file(asked.save / file_name(study, part, asked.practice), content)
    return results


def provenance(runs: Iterable[Results]) -> str:
    """Which results were not computed here. They open under any library version, so this names theirs."""
    origins = [each.origin for each in runs if each.origin]
    if not origins:
        return ""
    versions = {name: version for origin in origins for name, version in origin["versions"].items()}
    used = {name: versions[name] for name in _LIBRARIES if name in versions}
    said = f"From results saved on {max(origin['date'] for origin in origins)}, with {_spell(used)}."
    other = {name: _installed(name) for name in used if _installed(name) != used[name]}
    return f"{said} You have {_spell(other)}, so a rerun may differ." if other else said


def _spell(versions: dict[str, str]) -> str:
    return ", ".join(f"{name} {version}" for name, version in versions.items())


@cache
def _installed(library: str) -> str:
    try:
        return library_version(library)
    except (PackageNotFoundError, StopIteration):
        return "not installed"


def command(study: Study, practice: str) -> str:
    return f"mammobench study {study.name}{' --practice today' * (practice == 'today')} --rerun"


def to_bytes(study: Study, practice: str, results: Results) -> bytes:
    """A third of the usual size. Studies read only the predictions, which stay exact; scores are rounded."""
    outcomes = tuple(
        replace(each, fits=tuple(replace(fit, scores=fit.scores.astype(np.float16)) for fit in each.fits))
        for each in results.outcomes
    )
    splits = {
        protocol: tuple(Split(each.train.astype(np.int16), each.test.astype(np.int16)) for each in parts)
        for protocol, parts in results.splits.items()
    }
    origin = saved.origin_of(results) | {"command": command(study, practice)}
    return saved.to_bytes(replace(results, splits=splits, outcomes=outcomes, origin=origin))
