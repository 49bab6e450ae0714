"""How a workflow looks in a terminal."""

from datetime import datetime

from rich.text import Text

from workyard.cli.output import complain
from workyard.cli.target import Target
from workyard.conversations.equipping.capabilities import get_capabilities
from workyard.display.blocks import labelled, stack
from workyard.display.text import plain
from workyard.policy.grants import covers
from workyard.projects.directory import list_projects
from workyard.runs.occasions import Cause
from workyard.words import counted
from workyard.workflows.firings import Firing
from workyard.workflows.listing import list_workflows
from workyard.workflows.records import Workflow

NO_SERVER = "No server is running, so nothing fires until you start `workyard serve`."

CAUSES: dict[Cause, str] = {
    "schedule": "schedule",
    "catch_up": "catch-up",
    "manual": "run now",
    "webhook": "webhook",
}


def when(at: datetime) -> str:
    return f"{at.astimezone():%a %Y-%m-%d %H:%M %Z}"


def next_words(workflow: Workflow) -> str:
    return when(workflow.next_fires[0]) if workflow.state == "active" and workflow.next_fires else ""


def firing_words(firing: Firing) -> str:
    return firing.status.replace("_", " ") + f" {firing.times:,} times" * (firing.times > 1)


def about_block(workflow: Workflow) -> Text:
    chosen, latest = workflow.settings, workflow.running or workflow.latest
    limits = [f"{limit:g} {name.replace('_', ' ')}" for name, limit in workflow.budget if limit]
    secret = "" if workflow.has_secret else f" (no secret yet: workyard workflows secret {workflow.id})"
    model = chosen.model.label if chosen.model else "auto"
    facts = {
        "Workflow": f"{workflow.id}, version {workflow.version}, owned by {workflow.owner.name}",
        "State": f"{workflow.state.capitalize()}. {workflow.reason or ''}".strip(),
        "When": workflow.schedule,
        "Webhook": workflow.hook_url and workflow.hook_url + secret,
        "Next" if workflow.state == "active" else "Would be": "\n".join(map(when, workflow.next_fires)),
        "Catch-up": None if workflow.hook_url else workflow.catch_up,
        "Latest": latest and f"{when(latest.until)}: {firing_words(latest)} {latest.run or ''}".strip(),
        "Run profile": f"a copy of {workflow.run_profile}, which `edit --profile` makes afresh",
        "Agent": f"{workflow.agent_name or 'deleted'} · {model} · {chosen.mode} mode",
        "Access": f"{chosen.access_profile}, {chosen.network} network, Git level {chosen.git}",
        "Where": workflow.repository or workflow.folder,
        "Tools off": ", ".join(workflow.tools_off),
        "Budget": ", ".join(limits),
        "Keeps": f"its latest {counted(workflow.keep_runs, 'run')}, "
        "and any that is tagged, followed up or unpushed",
        "Prompt": workflow.instructions,
    }
    lines = {name: [*map(plain, (words or "").splitlines())] for name, words in facts.items()}
    return stack([plain(workflow.name, "bold"), *labelled(lines)])


def standing_words(at: Target, workflow: Workflow) -> str:
    """What happens next, or what must be done first."""
    _warn_of_steering(workflow)
    if workflow.state != "active":
        how = f"To turn it on: workyard workflows activate {workflow.id}"
        state = "It is paused." if workflow.state == "paused" else "It is a draft."
        return f"{workflow.reason or state} {how if 'activate' in workflow.can else ''}".strip()
    if at.api.in_process:
        complain(NO_SERVER, "note")
    if workflow.hook_url:
        return f"It listens at {workflow.hook_url}."
    return f"It fires next on {next_words(workflow)}." if workflow.next_fires else "It has no more fires."


def _warn_of_steering(workflow: Workflow) -> None:
    chosen = workflow.settings
    writes, pushes = chosen.access_profile != "read-only", chosen.git not in ("local", "commit")
    reaches = {
        "run commands outside the sandbox": chosen.access_profile == "unconfined",
        f"{'change' if writes else 'read'} {workflow.folder}": workflow.folder,
        f"{'push to' if writes and pushes else 'read'} {workflow.repository}": workflow.repository,
        "reach any host": chosen.network == "any",
    }
    if workflow.hook_url and (can := " and ".join(words for words, does in reaches.items() if does)):
        complain(
            f"What its webhook is sent can talk the agent round, and its runs can {can}. If strangers write "
            "any of it, such as an issue's text, narrow --access, --network and --git, or use --mode ask.",
            "warning",
        )


async def warn_of_unknown_tools(at: Target, workflow: Workflow) -> None:
    """It is no refusal, since a package may bring such a tool later."""
    if workflow.agent and workflow.tools_off:
        names = [tool.name.casefold() for tool in (await at.api(get_capabilities, workflow.agent)).tools]
        for entry in workflow.tools_off:
            if not any(covers(entry, name) for name in names):
                complain(f"--tool-off {entry} matches no tool. See `workyard tools`.", "warning")


async def warn_of_paused(at: Target) -> bool:
    """Of the caller's own, in all of their projects. Returns whether there were any."""
    projects = await at.api(list_projects)
    paused = [one for each in projects for one in await at.api(list_workflows, each.id, needs_you=True)]
    for workflow in paused:
        complain(
            f"Your workflow {workflow.name} paused itself. {workflow.reason} "
            f"See `workyard workflows history {workflow.id}`, and `pause` it to dismiss this.",
            "warning",
        )
    return bool(paused)
