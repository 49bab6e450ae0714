"""Packages, in words."""

from rich.text import Text

from workyard.display.blocks import labelled, stack
from workyard.display.text import plain
from workyard.packages.listing import PackageContributions, PackageSummary
from workyard.words import Trust, counted

TRUST_WORDS: dict[Trust, str] = {"built_in": "built-in", "installed": "installed", "project": "project"}


def _listed(gives: PackageContributions) -> dict[str, list[str]]:
    return {
        "tool": [each.name for each in gives.tools],
        "skill": [each.name for each in gives.skills],
        "persona": [each.name for each in gives.personas],
        "document": gives.documents,
        "server": gives.servers,
        "widget": [each.title for each in gives.widgets],
        "card": [each.tool for each in gives.cards],
    }


def gist(gives: PackageContributions) -> str:
    counts = [counted(len(names), kind) for kind, names in _listed(gives).items() if names]
    return ", ".join([*counts, *["rules"] * bool(gives.rules)])


def package_block(package: PackageSummary, *, trust: bool = True) -> Text:
    facts = {
        "Name": f"{package.id} {package.version}".strip(),
        "About": package.description,
        "Trust": TRUST_WORDS[package.trust] * trust,
        **{f"{kind.capitalize()}s": ", ".join(names) for kind, names in _listed(package.contributes).items()},
        "Rules": package.contributes.rules,
        "Problem": package.problem or "",
    }
    return stack(
        labelled({name: [*map(plain, text.splitlines())] for name, text in facts.items()}, indent="")
    )
