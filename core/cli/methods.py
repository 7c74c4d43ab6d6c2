"""`mammobench methods`: the catalogue, as the Markdown that is also docs/methods.md."""

from argparse import Namespace
from collections.abc import Iterator

from mammobench.core.methods import catalogue
from mammobench.core.methods.spec import Method, Reducer
from mammobench.core.words import spell


def describe(args: Namespace) -> None:
    print(reference(), end="")


def reference() -> str:
    lines = [
        "# Methods",
        "",
        "`mammobench methods` prints this page. Set a parameter with `--set NAME.PARAMETER=VALUE`.",
    ]
    for title, entries in (("Reducers", catalogue.REDUCERS), ("Classifiers", catalogue.CLASSIFIERS)):
        lines += ["", f"## {title}"]
        for name in entries:
            lines += _section(name)
    return "\n".join(lines) + "\n"


def _space(entry: Method) -> str:
    names = {name: "the count" if name == "n_features" else f"`{name}`" for name in entry.space}
    return " with ".join(
        f"{names[name]} ({', '.join(map(spell, each))})" for name, each in entry.space.items()
    )


def _section(name: str) -> Iterator[str]:
    entry, on_images = catalogue.method(name), catalogue.method(name, "images")
    takes = " and ".join(
        word for kind, word in (("table", "tables"), ("images", "ROIs")) if kind in entry.inputs
    )
    facts = [f"Takes {takes}."]
    if isinstance(entry, Reducer) and isinstance(on_images, Reducer):
        if entry.default_count:
            other = on_images.default_count != entry.default_count
            facts.append(
                f"Default count: {entry.default_count}{f' ({on_images.default_count} on ROIs)' * other}."
            )
        if entry.arbitrary_scale:
            facts.append("With scaling on, its outputs are standardised.")
        for classifier, params in entry.classifier_defaults.items():
            facts += [
                f"Behind it, `{classifier}.{key}` defaults to {spell(value)}."
                for key, value in params.items()
            ]
    if space := _space(entry):
        on_rois = f" On ROIs it tries {_space(on_images) or 'only the default'}." * (
            on_images.space != entry.space
        )
        facts.append(f"Tuning tries {space}.{on_rois}")
    yield from ("", f"### `{name}`: {entry.label}", "", entry.explanation, " ".join(facts))
    if entry.params:
        yield from ("", "| Parameter | Default | Allowed | Meaning |", "| --- | --- | --- | --- |")
    for param in entry.params:
        default, for_images = spell(param.default), on_images.defaults.get(param.name)
        if for_images != param.default:
            default += " (tables only)" if for_images is None else f" ({spell(for_images)} on ROIs)"
        yield f"| `{param.name}` | {default} | {param.allowed} | {param.help} |"
