"""The `workflow` tool's calls that create and change. Each is worked out in full before anyone is asked."""

from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import Connection

from workyard.agents.roster import agent_named
from workyard.conversations.runtime import Runtime
from workyard.errors import InvalidInput, WorkyardError
from workyard.instance.platform import platform_settings
from workyard.operations import Caller
from workyard.policy.effects import Arranges
from workyard.policy.remotes import Remote
from workyard.runs.profiles.records import settings_in
from workyard.store.schema import now
from workyard.tools.tool import Action, Result
from workyard.values.details import WorkflowReport
from workyard.values.terms import ModelChoice
from workyard.workflows.keeping import activate_workflow, create_workflow, pause_workflow, update_workflow
from workyard.workflows.proposing import (
    NewWorkflow,
    WorkflowChange,
    activated,
    check_can_fire,
    propose,
    propose_change,
)
from workyard.workflows.records import Workflow, find_workflow
from workyard.workflows.tool.arguments import WorkflowArguments
from workyard.workflows.tool.limits import NO_SIGN_IN, Limits
from workyard.workflows.tool.words import outline, subject, summary
from workyard.workflows.triggers import IntervalTrigger, Trigger


@dataclass(frozen=True)
class Asking:
    """One call, with what is known of the chat that makes it."""

    runtime: Runtime
    given: WorkflowArguments
    limits: Limits
    zone: str
    """The person's."""
    model: ModelChoice

    @property
    def caller(self) -> Caller:
        return self.limits.caller

    @property
    def project(self) -> str:
        return self.limits.member.project


async def create(asking: Asking) -> Action:
    runtime, given, limits = asking.runtime, asking.given, asking.limits
    if not (trigger := given.trigger(asking.zone)):
        raise InvalidInput("A workflow needs a schedule. Give `cron`, `every_minutes` or `at`.")

    def fields(db: Connection) -> dict[str, Any]:
        profile = settings_in(db, asking.caller, asking.project, None)
        model = profile.model or (None if platform_settings(db).tiers.get("medium") else asking.model)
        usual = {"name": given.name, "agent": limits.scene.start.agent, "tools_off": limits.tools_off}
        return usual | limits.lowered(profile) | {"model": model} | _fields(db, asking)

    new = NewWorkflow(trigger=trigger, **await runtime.database.read(fields))
    after, left_out = await propose(runtime, asking.caller, asking.project, new), None
    if given.active is not False and not (left_out := _why_not_active(limits, after)):
        new = new.model_copy(update={"activate": True})
        after = await propose(runtime, asking.caller, asking.project, new)

    async def act() -> Result:
        if refusal := await _beyond_the_network(asking, new.repository):
            return refusal
        made = await create_workflow(runtime, asking.caller, asking.project, new)
        return _result(asking, "created", made, left_out)

    title = f"Create the workflow “{after.name}”"
    shown = subject(title, asking.zone, _as_asked(after, trigger), None, left_out)
    return Action(Arranges("creates a workflow"), shown, act)


async def change(asking: Asking, before: Workflow) -> Action:
    runtime, given, limits, caller = asking.runtime, asking.given, asking.limits, asking.caller
    fields = await runtime.database.read(lambda db: _fields(db, asking))
    if trigger := given.trigger(asking.zone, before.trigger):
        fields["trigger"] = trigger
    if fields.get("repository", before.repository) != before.repository:
        fields |= {"git": limits.lowered(before.settings)["git"], "folder": None}
    if fields and "edit" not in before.can:
        raise InvalidInput(f"Only its owner, {before.owner.name}, may change “{before.name}”.")
    edit = WorkflowChange(**fields, version=before.version)
    after = await propose_change(runtime, caller, before.id, edit) if fields else before

    activates = given.active is True and after.state != "active"
    pauses = given.active is False and after.state == "active"
    if pauses and "pause" not in before.can:
        raise InvalidInput(f"Only its owner, {before.owner.name}, or a manager may pause “{before.name}”.")
    left_out = None
    if activates or (before.state, after.state, given.active) == ("active", "draft", None):
        left_out = _why_not_active(limits, after)
        activates &= not left_out
    if activates or after.version != before.version:
        await runtime.database.read(lambda db: limits.check(db, after))
        if after.state == "active" and limits.lacks_sign_in(after):
            raise InvalidInput(f"{NO_SIGN_IN} It can be changed in the Calendar.")
    if activates:
        await _check_activation(asking, after)
    after = after.model_copy(update={"state": "active" if activates else "paused" if pauses else after.state})
    if outline(after) == outline(before):
        raise InvalidInput(left_out or f"That would change nothing in “{before.name}”.")

    async def act() -> Result:
        if refusal := await _beyond_the_network(asking, edit.repository):
            return refusal
        made, not_done = before, left_out
        if fields:
            made = await update_workflow(runtime, caller, before.id, edit)
        try:
            if activates:
                made = await activate_workflow(runtime, caller, before.id, made.version)
            elif pauses:
                made = await pause_workflow(runtime, caller, before.id)
        except WorkyardError as error:
            if not fields:
                raise
            not_done = f"Not {'activated' if activates else 'paused'}. {error.without_tip}"
        return _result(asking, "changed", made, not_done)

    verb = "Change" if fields else "Activate" if activates else "Pause"
    proposed = after if after.trigger == before.trigger else _as_asked(after, trigger)
    shown = subject(f"{verb} the workflow “{before.name}”", asking.zone, proposed, before, left_out)
    return Action(Arranges(f"{verb.lower()}s a workflow"), shown, act)


def _fields(db: Connection, asking: Asking) -> dict[str, Any]:
    given, fields = asking.given, asking.given.plain_fields()
    if given.tools_off is not None:
        fields["tools_off"] = [*given.tools_off, *asking.limits.tools_off]
    if given.agent:
        asking.limits.check_agent(db, agent := agent_named(db, asking.caller, asking.project, given.agent))
        fields["agent"] = agent.id
    return fields


def _why_not_active(limits: Limits, workflow: Workflow) -> str | None:
    if not limits.member.has("activate_workflows"):
        return "Not activated. A member cannot activate a workflow, so a manager must."
    return f"Not activated. {NO_SIGN_IN} A person must do it." if limits.lacks_sign_in(workflow) else None


async def _check_activation(asking: Asking, after: Workflow) -> None:
    changed = {"agent", "settings", "trigger", "repository", "folder"}

    def would_be(db: Connection) -> dict[str, Any]:
        row = find_workflow(db, asking.caller, after.id, "activate")[1]._asdict()
        return activated(db, asking.caller, row | after.model_dump(mode="json", include=changed), now())

    await check_can_fire(asking.runtime, await asking.runtime.database.read(would_be))


def _as_asked(workflow: Workflow, trigger: Trigger | None) -> Workflow:
    """An interval with no start counts from its approval, and not from now."""
    unstarted = isinstance(trigger, IntervalTrigger) and trigger.start is None
    return workflow.model_copy(update={"trigger": trigger}) if unstarted else workflow


async def _beyond_the_network(asking: Asking, repository: str | None) -> Result | None:
    if repository:
        remote = Remote.parse(repository)
        if not (admission := await asking.limits.scene.admit(remote.host, remote.port)).allowed:
            return Result(f"Refused: {admission.reason}", "refused")
    return None


def _result(
    asking: Asking, did: Literal["created", "changed"], made: Workflow, left_out: str | None
) -> Result:
    text = f"{did.capitalize()} {summary(made, asking.zone)}\n{left_out or ''}".rstrip()
    return Result(text, details=WorkflowReport(did=did, workflows=(outline(made),), left_out=left_out))
