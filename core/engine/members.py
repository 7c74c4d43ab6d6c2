"""How a request names the members of its ensemble: "texture+logistic", or with no reducer "logistic"."""

from itertools import product

from mammobench.core.errors import unknown_name
from mammobench.core.methods import catalogue

from .settings import Settings


def member_name(reducer: str, classifier: str) -> str:
    return f"{reducer}+" * (reducer != catalogue.NO_REDUCER) + classifier


def member_label(reducer: str, classifier: str) -> str:
    before = f"{catalogue.method(reducer).label} + " * (reducer != catalogue.NO_REDUCER)
    return before + catalogue.method(classifier).label


def possible_members(settings: Settings) -> dict[str, str]:
    """Their labels, by name."""
    pairs = product(settings.reducers or (), settings.classifiers or ())
    return {member_name(*pair): member_label(*pair) for pair in pairs}


def checked_members(settings: Settings) -> Settings:
    """With each member in its one spelling. The settings must list their methods."""
    members = [name.removeprefix(f"{catalogue.NO_REDUCER}+") for name in settings.members]
    for name in members:
        if name not in (known := possible_members(settings)):
            raise unknown_name("member", name, known)
    return settings.but(members=members)


def needs_inner(settings: Settings, reducer: str, classifier: str) -> bool:
    """Whether this method's inner scores are used, but for tuning. An ensemble calibrates margins on them."""
    is_member = settings.ensemble and (
        not settings.members or member_name(reducer, classifier) in settings.members
    )
    has_margins = not catalogue.classifier(classifier).probabilities
    return settings.adjusts_on_inner or bool(settings.add) or (is_member and has_margins)
