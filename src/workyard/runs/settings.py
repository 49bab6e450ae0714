"""How a run is set up. It is frozen when the run is assigned."""

from typing import Literal

from workyard.values import Value
from workyard.values.terms import Access, Budget, GitTerms, ModelChoice
from workyard.words import AccessProfile, GitLevel, Guard, Merge, Network, Outside, RunMode

RunKind = Literal["checkout", "folder", "research"]
"""It follows from where the run works. A continuation is of the same kind as what it continues."""

GUARDS: dict[RunMode, Guard] = {"ask": "safe", "review": "balanced", "unattended": "auto"}


class RunSettings(Value):
    model: ModelChoice
    mode: RunMode
    git: GitLevel
    access_profile: AccessProfile
    network: Network
    hosts: tuple[str, ...] = ()
    outside: Outside = "none"
    approve_commits: bool = False
    branch: str | None = None
    base: str | None = None
    merge: Merge = "ask"
    sign_in: bool = True
    budget: Budget = Budget()
    mark_done: bool = False
    tools_off: tuple[str, ...] = ()
    packages_off: tuple[str, ...] = ()

    def access(self, *, operator: bool) -> Access:
        """A member's hosts count as approved and not as listed, so they cannot lead to a private address."""
        return Access(
            profile=self.access_profile,
            network=self.network,
            hosts=self.hosts if operator else (),
            outside=self.outside,
            git=self.git,
            approve_commits=self.approve_commits,
        )

    def terms(self, remote: str | None) -> GitTerms:
        return GitTerms(
            remote=remote, branch=self.branch, base=self.base, merge=self.merge, sign_in=self.sign_in
        )
