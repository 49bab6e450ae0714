"""Which tools exist for an agent. Each layer of the chain can only narrow the ones above it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from workyard.words import Permission, Scope

RowState = Literal["editable", "permission_off", "denied_above", "denied_by_wildcard"]


@dataclass(frozen=True)
class Layer:
    """Its entries are exact names, `prefix*` or `*`, in lower case."""

    scope: Scope
    allow: tuple[str, ...] | None = None
    """`None` inherits, and an empty list grants nothing."""
    deny: tuple[str, ...] = ()

    def passes(self, tool: str) -> bool:
        return (self.allow is None or bool(self._allowed.entry_for(tool))) and not self.denial_of(tool)

    def denial_of(self, tool: str) -> str | None:
        return self._denied.entry_for(tool) if self.deny else None

    @cached_property
    def _allowed(self) -> "_Index":
        return _Index(self.allow or ())

    @cached_property
    def _denied(self) -> "_Index":
        return _Index(self.deny)


class _Index:
    """A list may name hundreds of tools, and is asked about each of them at every step."""

    def __init__(self, entries: Sequence[str]) -> None:
        self._names = frozenset(entries)
        self._wildcards = [entry for entry in entries if entry.endswith("*")]

    def entry_for(self, tool: str) -> str | None:
        """A wildcard comes before the name itself."""
        name = tool.casefold()
        return entry_for(name, self._wildcards) or (name if name in self._names else None)


@dataclass(frozen=True)
class Standing:
    granted: bool
    state: RowState
    """Whether the agent's own switch is what decides, and if not, what does."""
    layer: Scope | None = None
    """The highest that keeps it out."""
    reason: str = "Every layer allows it."


PERMISSION_WORDS: dict[Permission, str] = {
    "create_agents": "Create agents",
    "assign_tasks": "Assign tasks",
    "edit_skills": "Edit skills",
    "edit_self": "Edit its own prompt and memory",
    "spend": "Spend",
    "commit": "Commit",
    "pull_requests": "Open pull requests",
    "external_tools": "Call external tools",
}


def entry_for(tool: str, entries: Sequence[str]) -> str | None:
    for entry in entries:
        if covers(entry, tool.casefold()):
            return entry
    return None


def covers(entry: str, other: str) -> bool:
    """Whether `entry` matches all that `other`, a name or another entry, does."""
    return other.startswith(entry[:-1]) if entry.endswith("*") else other == entry


def standing(
    tool: str,
    needs: Collection[Permission],
    chain: Sequence[Layer],
    held: Collection[Permission],
    run_lacks: Sequence[str] = (),
) -> Standing:
    """`chain` runs from the instance down to the agent. `run_lacks` is what one run has narrowed away."""
    *above, own = chain
    for layer in above:
        if not layer.passes(tool):
            how = f"denies {entry}" if (entry := layer.denial_of(tool)) else "does not list it as allowed"
            return Standing(False, "denied_above", layer.scope, f"The {layer.scope} {how}.")
    if entry := entry_for(tool, run_lacks):
        return Standing(False, "denied_above", None, f"Its workflow switches off {entry} for this run.")
    if lacking := next((permission for permission in needs if permission not in held), None):
        return Standing(
            False, "permission_off", None, f"The permission “{PERMISSION_WORDS[lacking]}” is off."
        )
    if (denial := own.denial_of(tool)) and denial.endswith("*"):
        return Standing(False, "denied_by_wildcard", "agent", f"The agent's own list denies {denial}.")
    if not own.passes(tool):
        why = "It is switched off." if denial else "It is not among the selected tools."
        return Standing(False, "editable", "agent", why)
    return Standing(True, "editable")


def switched(own: Layer, switches: Mapping[str, bool]) -> Layer:
    """For tools whose rows are editable."""
    for tool, on in switches.items():
        name = tool.casefold()
        allow = None if own.allow is None else tuple(entry for entry in own.allow if entry != name)
        own = replace(own, allow=allow, deny=tuple(entry for entry in own.deny if entry != name))
        if on and not own.passes(tool):
            own = replace(own, allow=(*(allow or ()), name))
        elif not on and own.passes(tool):
            own = replace(own, deny=(*own.deny, name))
    return own


def selected(own: Layer, tools: Collection[str]) -> Layer:
    """A frozen list of those that are on now, which tools that are installed later stay out of."""
    return replace(own, allow=tuple(tool.casefold() for tool in tools if own.passes(tool)))


def opened(own: Layer, tools: Collection[str]) -> Layer:
    """All tools, later ones included, but for those that are off now."""
    off = (tool.casefold() for tool in tools if not own.passes(tool) and not own.denial_of(tool))
    return replace(own, allow=None, deny=(*own.deny, *off))


def without_widening(old: Layer, new: Layer, seen: Collection[str], hidden: Collection[str]) -> Layer:
    """`new`, or a list in its place if it would grant what its editor cannot see, now or later."""

    def open_ends(layer: Layer) -> list[str]:
        return ["*"] if layer.allow is None else [entry for entry in layer.allow if entry.endswith("*")]

    reaches_further = any(not entry_for(end, open_ends(old)) for end in open_ends(new))
    if hidden and (reaches_further or any(new.passes(tool) and not old.passes(tool) for tool in hidden)):
        return selected(new, [*seen, *filter(old.passes, hidden)])
    return new


def useless_entries(chain: Sequence[Layer]) -> Iterator[tuple[str, Scope]]:
    """The last layer's allow entries that can grant nothing, whatever is installed, each with the cause."""
    *above, own = chain
    for entry in own.allow or ():
        left = [entry]
        for layer in above:
            if layer.allow is not None:
                pairs = ((mine, theirs) for mine in left for theirs in layer.allow)
                left = list({b if covers(a, b) else a for a, b in pairs if covers(a, b) or covers(b, a)})
            denials = [denial for each in above[: above.index(layer) + 1] for denial in each.deny]
            if not (left := [mine for mine in left if not entry_for(mine, denials)]):
                yield entry, layer.scope
                break
