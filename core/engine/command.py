"""The command line that repeats a comparison."""

import shlex
from pathlib import PurePath

from mammobench.core.data.dataset import Cohort
from mammobench.core.methods.backbones import backbones_among
from mammobench.core.methods.own import methods_file

from .settings import OPTIONS, Settings


def portable(name: str) -> str:
    """A dataset's name or path, less the folders above the working one: they tell of the author's disk."""
    path = PurePath(name)
    short = path.name if path.is_absolute() or ".." in path.parts else name
    # As it stands, it could be taken for an option, or for the dataset of that name.
    return f"./{short}" if short.startswith("-") or (short != name and not path.suffix) else short


def command_for(cohort: Cohort, settings: Settings) -> str:
    first, *others = (portable(file.name) for file in cohort.files)
    words = ["mammobench", "run", first]
    for second in others:
        words += ["--external", f"second/{second}" if second == first else second]
    for name, value in cohort.options.items():
        words += (
            ["--predictions", portable(value)] if name == "predictions" else OPTIONS[name].arguments(value)
        )
    if file := methods_file(settings.methods):
        words += ["--methods", file]
    if backbones := backbones_among(settings.methods):
        words += ["--backbone", ",".join(each.facts.source for each in backbones)]
    return shlex.join(words + settings.arguments())
