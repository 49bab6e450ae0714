"""Through a workflow, an agent hands on no more tools, access or freedom than its own chat has."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, get_args

from sqlalchemy import Connection

from workyard.agents.roster import Agent, find_agent
from workyard.conversations.equipping.giving import check_has_no_more
from workyard.errors import InvalidInput
from workyard.operations import Caller
from workyard.policy.grants import covers
from workyard.projects.roles import Member
from workyard.runs.profiles.records import RunProfileSettings
from workyard.runs.settings import GUARDS
from workyard.tools.tool import Package, Scene
from workyard.words import SERVER, AccessProfile, GitLevel, Network, RunMode
from workyard.workflows.records import Workflow
from workyard.workflows.tool.words import LABELS, setting_words

NO_SIGN_IN = "Its runs would use a Git sign-in, which this chat does not have."

_SCALES: dict[str, tuple[str, ...]] = {
    "mode": get_args(RunMode),
    "access_profile": get_args(AccessProfile),
    "network": get_args(Network),
    "git": get_args(GitLevel),
}


@dataclass(frozen=True)
class Limits:
    scene: Scene
    member: Member
    caller: Caller
    catalog: Sequence[Package]
    packages_off: Sequence[str]

    @property
    def tools_off(self) -> list[str]:
        """A workflow switches off no packages, so it does without their tools by name."""
        off = (package for package in self.catalog if package.name in self.packages_off)
        names = (tool.name for package in off for tool in package.tools if "model" in tool.callers)
        return [name.casefold() for name in names if name not in self.scene.tools]

    def lowered(self, settings: RunProfileSettings) -> dict[str, Any]:
        access = self.scene.start.access
        own = {
            "mode": next(mode for mode, guard in GUARDS.items() if guard == self.scene.guard),
            "access_profile": access.profile,
            "network": access.network,
            # A workflow cannot hold its commits for approval.
            "git": "local" if access.approve_commits or access.profile == "read-only" else access.git,
        }
        return {k: min(getattr(settings, k), own[k], key=scale.index) for k, scale in _SCALES.items()}

    def check_agent(self, db: Connection, agent: Agent) -> None:
        check_has_no_more(db, self.catalog, self.member, self.scene, agent)

    def check(self, db: Connection, workflow: Workflow) -> None:
        if workflow.agent not in (None, self.scene.start.agent):
            self.check_agent(db, find_agent(db, self.caller, str(workflow.agent), "use"))
        settings = workflow.settings
        if settings.access_profile == "read-only":
            settings = settings.model_copy(update={"git": "local"})
        elif not (workflow.repository or workflow.folder) and settings.git != "local":
            settings = settings.model_copy(update={"git": "commit"})  # it has nowhere to push to
        more = [
            f"{LABELS[name]} “{setting_words(getattr(settings, name))}”"
            for name, lower in self.lowered(settings).items()
            if lower != getattr(settings, name)
        ]
        if workflow.folder and (SERVER, workflow.folder) != (
            self.scene.start.computer,
            self.scene.start.root,
        ):
            more.append("another folder")
        more += [name for name in self.tools_off if not any(covers(e, name) for e in workflow.tools_off)]
        if more:
            raise InvalidInput(
                f"The runs of “{workflow.name}” have what this chat lacks: {', '.join(more)}. "
                "It can be done in the Calendar."
            )

    def lacks_sign_in(self, workflow: Workflow) -> bool:
        pushes = workflow.folder and workflow.settings.git not in ("local", "commit")
        return bool(workflow.repository or pushes) and not self.scene.start.git.sign_in
