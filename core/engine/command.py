"""The command line, or the keywords, that repeat a comparison."""

import shlex
from pathlib import PurePath
from typing import Any

from mammobench.core.data.dataset import Cohort
from mammobench.core.methods.backbones import backbones_among
from mammobench.core.methods.own import methods_file
from mammobench.core.options import Option

from .settings import OPTIONS, Settings


def portable(name: str) -> str:
    """A dataset's name or path, less the folders above the working one: they tell of the author's disk."""
    path = PurePath(name)
    short = path.name if path.is_absolute() or ".." in path.parts else name
    # As it stands, it could be taken for an option, or for the dataset of that name.
    return f"./{short}" if short.startswith("-") or (short != name and not path.suffix) else short


def files_of(cohort: Cohort, settings: Settings) -> dict[str, str]:
    """What a rerun reads beside the dataset, by the names in `files.INPUTS`."""
    second = portable(cohort.second.name) if cohort.second else ""
    files = {
        "external": f"second/{second}" if second == portable(cohort.name) else second,
        "predictions": portable(cohort.options.get("predictions", "")),
        "methods": methods_file(settings.methods),
        "backbone": ",".join(each.facts.source for each in backbones_among(settings.methods)),
    }
    return {name: file for name, file in files.items() if file}


def _reading(cohort: Cohort) -> list[tuple[Option, str]]:
    return [(OPTIONS[name], typed) for name, typed in cohort.options.items() if name in OPTIONS]


def command_for(cohort: Cohort, settings: Settings) -> str:
    words = ["mammobench", "run", portable(cohort.name)]
    for name, file in files_of(cohort, settings).items():
        words += [f"--{name}", file]
    for option, typed in _reading(cohort):
        words += option.arguments(typed)
    return shlex.join(words + settings.arguments())


def keywords_for(cohort: Cohort, settings: Settings) -> dict[str, Any]:
    """The same request as keywords, less the dataset's name."""
    reading = {option.name: option.parse(typed) for option, typed in _reading(cohort)}
    return files_of(cohort, settings) | reading | {option.name: value for option, value in settings.changed()}
