"""A pretrained network that the operator names, as a reducer like `dinov2`. No visitor can name one."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from mammobench.core.errors import InputError, UnavailableError
from mammobench.core.options import each_of, parse_words

from .entries.networks import PATCHED_INPUT_SIZE, frozen
from .spec import Carrier, Display, Reducer

PREFIX = "frozen-"  # which keeps its name apart from the catalogue's
C_TIMES_FEATURES = 3.7  # as in the catalogue's two
WEIGHTS_A_SECOND = 150e6  # a network's weights, times the ROIs that one core passes through it at 224 pixels


@dataclass(frozen=True, kw_only=True)
class Facts:
    source: str  # its name on Hugging Face, or its folder's name
    digest: str
    features: int
    weights: int
    location: str = ""  # that name, or the folder's whole path; a saved comparison does not keep it


class Backbone(Carrier):
    facts: Facts

    def __new__(cls, facts: Facts) -> "Backbone":
        name = super().__new__(cls, PREFIX + re.sub(r"\W", "-", facts.source.rpartition("/")[2])[:50])
        name.facts = facts
        return name

    def __reduce__(self) -> tuple[Any, ...]:
        return Backbone, (self.facts,)

    @cached_property
    def entry(self) -> Reducer:
        facts = self.facts
        return frozen(
            facts.location or facts.source,
            facts.digest,
            name=self,
            label=f"Frozen {self.removeprefix(PREFIX)}",
            display=Display(part="Frozen feature"),
            explanation=f"The pretrained network `{facts.source.replace('`', '')}` describes each ROI with "
            f"{facts.features:,} numbers, pooled in rings at several depths. It is not trained further.",
            features=facts.features,
            size=replace(PATCHED_INPUT_SIZE, help="The side, in pixels, that each ROI is resized to."),
            rois_a_second=WEIGHTS_A_SECOND / facts.weights,
            version=f"rings 1, weights {facts.digest}",
            tucked_away=True,
            classifier_defaults={
                "logistic": {"C": max(1e-4, float(f"{C_TIMES_FEATURES / facts.features:.1g}"))}
            },
        )


def named_backbones(given: Any) -> list[Backbone]:
    """Of a name on Hugging Face or a folder, or several. Each is tried at once on a blank ROI."""
    names = parse_words(given) if isinstance(given, str | None) else map(str, each_of(given))
    found = [_tried(each) for each in dict.fromkeys(names)]
    if twice := [name for name in found if found.count(name) > 1]:
        raise InputError(f"Two backbones would be called {twice[0]}. Put one in a folder of another name.")
    return found


def _tried(given: str) -> Backbone:
    from .deep.frozen import FrozenFeatures
    from .deep.weights import digest_of, folder_of

    path = Path(given).expanduser()
    if path.exists() or path.is_absolute():
        location, source = str(path.resolve()), path.resolve().name
    else:
        location = source = given
    try:
        digest = digest_of(folder_of(location))
        features, weights = FrozenFeatures(
            backbone=location, input_size=int(PATCHED_INPUT_SIZE.default)
        ).sizes()
    except (InputError, UnavailableError) as error:
        raise InputError(str(error)) from error
    except Exception as error:  # each architecture fails in its own way
        cause = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".")
        raise InputError(
            f"{source} cannot serve as a backbone ({type(error).__name__}: {cause}). It must be an "
            "image model that the transformers library holds itself, such as a ViT, a ResNet or a "
            "ConvNeXt. A model's own code is never run."
        ) from error
    return Backbone(
        Facts(source=source, digest=digest, features=features, weights=weights, location=location)
    )


def joined(reducers: Iterable[str] | None, backbones: Iterable[Backbone]) -> list[str] | None:
    """The backbones run beside the reducers that are named, among which their own names may stand."""
    carried: dict[str, str] = {name: name for name in backbones}
    names = [*(carried.get(name, name) for name in reducers or ()), *carried.values()]
    return list(dict.fromkeys(names)) if carried or reducers is not None else None


def backbones_among(names: Iterable[str]) -> list[Backbone]:
    return [name for name in names if isinstance(name, Backbone)]


def described_backbones(names: Iterable[str]) -> list[dict[str, Any]]:
    return [asdict(replace(each.facts, location="")) for each in backbones_among(names)]


def backbones_from(described: Iterable[Mapping[str, Any]]) -> dict[str, Backbone]:
    return {name: name for name in (Backbone(Facts(**facts)) for facts in described)}
