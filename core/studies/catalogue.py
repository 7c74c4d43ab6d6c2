"""Every study, by name."""

from mammobench.core.errors import unknown_name

from .papers import ddsm, jamal, xu
from .spec import Study

STUDIES: dict[str, Study] = {each.name: each for each in (jamal.STUDY, xu.STUDY, ddsm.STUDY)}


def study(name: str) -> Study:
    if name not in STUDIES:
        raise unknown_name("study", name, STUDIES)
    return STUDIES[name]
