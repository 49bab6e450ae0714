"""A workflow as a person is asked about it, and as the model is told of it."""

from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from workyard.tools.tool import clip
from workyard.values.subjects import ActSubject, Fact, WorkflowOutline, WorkflowProposal
from workyard.workflows.firings import Firing
from workyard.workflows.records import Workflow
from workyard.workflows.triggers import IntervalTrigger, OnceTrigger
from workyard.workflows.wording import in_words

LABELS = {"mode": "Mode", "access_profile": "Access profile", "network": "Network", "git": "Git level"}
FIRES_TOLD = 3
REASON_CHARS = 200

_MODES = {"review": "Review only"}


def setting_words(value: str) -> str:
    return _MODES.get(value) or value.replace("-", " ").capitalize()


def outline(workflow: Workflow) -> WorkflowOutline:
    return WorkflowOutline.model_validate(workflow.model_dump(mode="json"))


def subject(
    title: str, zone: str, after: Workflow, before: Workflow | None, left_out: str | None = None
) -> ActSubject:
    """It holds nothing that time changes, since an approval stands only while its subject is the same."""
    new, old = _facts(after, zone), _facts(before, zone) if before else {}
    was = {label: text or "None" for label, text in old.items() if text != new[label]}
    proposal = WorkflowProposal(
        after=outline(after).model_copy(update={"id": before and before.id}),
        before=before and outline(before),
        was=tuple(Fact(label=label, text=text) for label, text in was.items()),
        left_out=left_out,
    )
    facts = (Fact(label=label, text=text or "None") for label, text in new.items() if text or label in was)
    return ActSubject(title=title, facts=tuple(facts), workflow=proposal)


def clock(at: datetime, zone: str) -> str:
    """The last line of whatever the model is told. Screens leave it out."""
    return f"[It is now {_time(at, zone)} in {zone}.]"


def summary(workflow: Workflow, zone: str) -> str:
    fires = ", ".join(_time(at, zone) for at in workflow.next_fires[:FIRES_TOLD])
    coming = f" Next: {fires}." if fires and workflow.state == "active" else ""
    return f"“{workflow.name}” ({workflow.state}). {workflow.schedule}.{coming}"


def list_line(workflow: Workflow) -> str:
    last = f" Last run: {setting_words(workflow.latest.status).lower()}." if workflow.latest else ""
    return f"- {workflow.name} ({workflow.state}). {workflow.schedule}.{last}"


def account(workflow: Workflow, firings: Sequence[Firing], zone: str) -> str:
    facts = {"Why it is not active": workflow.reason}
    facts |= {"Cron": getattr(workflow.trigger, "expression", None), **_settings(workflow)}
    lines = [summary(workflow, zone), *(f"{label}: {text}" for label, text in facts.items() if text)]
    lines.append("Latest runs:" if firings else "It has not run yet.")
    for firing in firings:
        times = f" {firing.times:,} times" * (firing.times > 1)
        words = f"- {_time(firing.due_at, zone)}: {firing.status.replace('_', ' ')}{times}"
        words += f" ({firing.run})" if firing.run else ""
        lines.append(f"{words}. {clip(firing.reason or '', REASON_CHARS)}".rstrip())
    return "\n".join(lines)


def _facts(workflow: Workflow, zone: str) -> dict[str, str | None]:
    schedule, trigger = workflow.schedule, workflow.trigger
    if isinstance(trigger, IntervalTrigger) and trigger.start:
        start = in_words(OnceTrigger(kind="once", at=trigger.start, zone=zone))
        schedule += f", from {start.removeprefix('Once, on ')}"
    looks = ", ".join(setting_words(each) for each in (workflow.colour, workflow.icon) if each)
    own = {"Name": workflow.name, "Schedule": schedule, "State": setting_words(workflow.state)}
    return {**own, **_settings(workflow), "Looks": looks}


def _settings(workflow: Workflow) -> dict[str, str | None]:
    settings = workflow.settings
    checkout = workflow.repository and f"A new checkout of {workflow.repository}"
    scratch = "inspect" in workflow.can and not (checkout or workflow.folder)
    levels = {label: setting_words(getattr(settings, name)) for name, label in LABELS.items()}
    return {
        "Instructions": workflow.instructions,
        "Agent": workflow.agent_name,
        "Runs as": workflow.owner.name,
        "Where": "A scratch workspace" if scratch else checkout or workflow.folder,
        "Model": settings.model.label if settings.model else "Auto",
        **levels,
        "Tools off": ", ".join(workflow.tools_off),
    }


def _time(at: datetime, zone: str) -> str:
    return f"{at.astimezone(ZoneInfo(zone)):%a %Y-%m-%d %H:%M}"
