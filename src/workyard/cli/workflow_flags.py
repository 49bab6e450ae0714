"""The flags that say what a workflow does, and when."""

import os
import re
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any
from zoneinfo import ZoneInfo

from typer import Option

from workyard.cli.flags import ModelFlags
from workyard.cli.task_input import page_in, present
from workyard.errors import InvalidInput
from workyard.words import AccessProfile, CatchUp, GitLevel, Network, RunMode

if TYPE_CHECKING:
    from workyard.cli.target import Target
    from workyard.workflows.records import Workflow
    from workyard.workflows.triggers import Trigger

Cron = Annotated[str | None, Option(metavar="EXPR", help="Five fields, such as '0 9 * * MON-FRI'.")]
Tz = Annotated[str | None, Option(metavar="ZONE", help="Such as Europe/Paris.")]

_MINUTES = {"m": 1, "h": 60, "d": 24 * 60, "w": 7 * 24 * 60}
_AS_THEY_ARE = (
    "icon",
    "colour",
    "run_profile",
    "mode",
    "git",
    "access_profile",
    "network",
    "catch_up",
    "keep_runs",
)


@dataclass
class _What:
    prompt: Annotated[str | None, Option(metavar="TEXT", help="What each run does, or - for stdin.")]
    cron: Cron
    tz: Tz
    every: Annotated[str | None, Option(metavar="TIME", help="An interval, such as 15m, 6h, 2d or 1w.")]
    when: Annotated[str | None, Option("--at", metavar="ISO", help="Once, or the first time of --every.")]
    webhook: Annotated[bool | None, Option("--webhook", help="When a signed webhook is called.")]
    catch_up: Annotated[CatchUp | None, Option(help="Runs to make up for downtime. [default: one]")]
    agent: Annotated[str | None, Option(metavar="NAME", help="[default: the run profile's]")]
    repo: Annotated[str | None, Option(metavar="URL", help="Each run works in a new checkout of this.")]
    folder: Annotated[str | None, Option(metavar="DIR", help="Each run works in this folder itself.")]
    tools_off: Annotated[
        list[str] | None, Option("--tool-off", metavar="PATTERN", help="Its runs do without it. Repeatable.")
    ]
    keep_runs: Annotated[int | None, Option(metavar="N", help="Unpushed ones stay too. [default: 100]")]
    icon: Annotated[str | None, Option(metavar="NAME", help="For the Calendar.")]
    colour: Annotated[str | None, Option(metavar="NAME", help="For the Calendar: a name or #rrggbb.")]
    run_profile: Annotated[
        str | None,
        Option("--profile", metavar="NAME", help="Copy this run profile's settings as they are now."),
    ]
    mode: Annotated[RunMode | None, Option(help="When you are asked: for each change, for risks, or never.")]
    git: Annotated[GitLevel | None, Option(help="What may be done with Git.")]
    access_profile: Annotated[AccessProfile | None, Option("--access", help="What can be changed.")]
    network: Annotated[Network | None, Option(help="Which hosts can be reached.")]
    max_steps: Annotated[int | None, Option(metavar="N", help="Model requests in a run.")]
    max_tool_calls: Annotated[int | None, Option(metavar="N", help="Tool calls in a run.")]
    max_minutes: Annotated[float | None, Option(metavar="N", help="Working time of a run.")]
    max_usd: Annotated[float | None, Option(metavar="N", help="Estimated cost of a run.")]


@dataclass
class WorkflowFlags(ModelFlags, _What):
    async def given(self, at: "Target", old: "Workflow | None" = None) -> dict[str, Any]:
        """The fields of a new workflow, or of a change to `old`. An empty place or tool clears it."""
        from workyard.conversations.options import Options
        from workyard.runs.assigning.planning import MAX_INSTRUCTION_CHARS

        typed = present(**asdict(self))
        given = {name: typed[name] for name in _AS_THEY_ARE if name in typed}
        if (prompt := page_in(self.prompt)) is not None and not 0 < len(
            prompt.strip()
        ) <= MAX_INSTRUCTION_CHARS:
            raise InvalidInput(f"--prompt must have from 1 to {MAX_INSTRUCTION_CHARS:,} characters.")
        given |= present(instructions=prompt, trigger=self._trigger(old.trigger if old else None))
        if self.agent is not None:
            given["agent"] = await at.agent(self.agent)
        if self.repo is not None or self.folder is not None:
            given["repository"] = at.repository(self.repo) if self.repo else None
            given["folder"] = at.path(self.folder) if self.folder else None
        if self.tools_off:
            given["tools_off"] = [*filter(None, self.tools_off)]
        if limits := {name: limit for name, limit in typed.items() if name.startswith("max_")}:
            given["budget"] = Options(**limits).over(Options.of_budget(old.budget if old else None)).budget()
        if model := {flag.name: typed[flag.name] for flag in fields(ModelFlags) if flag.name in typed}:
            usual = old and old.settings.model
            below = Options.of(usual) if usual else Options.in_variables(os.environ)
            given["model"] = Options(**model).over(below).model_choice()
        return given

    def _trigger(self, old: "Trigger | None") -> "Trigger | None":
        from workyard.workflows.triggers import CronTrigger, IntervalTrigger, OnceTrigger, WebhookTrigger

        timed = self.every is not None or self.when is not None
        if sum((self.cron is not None, timed, bool(self.webhook))) > 1:
            raise InvalidInput("A workflow has one trigger. Choose --cron, --every, --at or --webhook.")
        by_cron = self.cron is not None or (isinstance(old, CronTrigger) and not (timed or self.webhook))
        if self.tz is not None and self.when is None and not by_cron:
            raise InvalidInput("--tz goes with --cron or --at.")
        if self.webhook:
            return WebhookTrigger(kind="webhook")
        when = None if self.when is None else instant(self.when, self.tz, "--at")
        if self.every is not None:
            return IntervalTrigger(kind="interval", minutes=_minutes(self.every), start=when)
        if when:
            return OnceTrigger(kind="once", at=when, zone=self.tz or "UTC")
        if self.cron is None and self.tz is None:
            return None
        if isinstance(old, CronTrigger):
            return cron_trigger(self.cron or old.expression, self.tz or old.zone)
        return cron_trigger(self.cron, self.tz)


def cron_trigger(expression: str | None, zone: str | None) -> "Trigger":
    from workyard.workflows.triggers import CronTrigger

    if not (expression and zone):
        raise InvalidInput("--cron and --tz go together, as in: --cron '0 9 * * MON-FRI' --tz Europe/Paris")
    return CronTrigger(kind="cron", expression=expression, zone=zone)


def instant(typed: str, zone: str | None, flag: str) -> datetime:
    """With no offset, it is in the zone or else in this machine's."""
    from workyard.workflows.triggers import EARLIEST, LATEST, zone_named

    try:
        at = datetime.fromisoformat(typed.strip())
    except ValueError:
        raise InvalidInput(f"{flag}: {typed!r} is no time such as 2027-03-14T09:30.") from None
    if not EARLIEST.year <= at.year < LATEST.year:
        raise InvalidInput(f"{flag}: the year must be from {EARLIEST.year} to {LATEST.year - 1}.")
    return at if at.tzinfo else at.replace(tzinfo=ZoneInfo(zone_named(zone))) if zone else at.astimezone()


def _minutes(typed: str) -> int:
    from workyard.workflows.triggers import MAX_INTERVAL_MINUTES

    parts = re.fullmatch(r"(?:[0-9]{1,6}[mhdw])+", plain := "".join(typed.lower().split()))
    minutes = (
        sum(int(number) * _MINUTES[unit] for number, unit in re.findall("([0-9]+)(.)", plain)) if parts else 0
    )
    if not 0 < minutes <= MAX_INTERVAL_MINUTES:
        raise InvalidInput(
            f"--every: {typed!r} is no interval from a minute to a year, such as 15m or 1h30m."
        )
    return minutes
