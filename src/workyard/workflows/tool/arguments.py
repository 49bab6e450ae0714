"""What a model may say of a workflow. It writes times as the person's clock shows them."""

from datetime import datetime
from typing import Any, Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from workyard.errors import InvalidInput
from workyard.tools.tool import Arguments
from workyard.values.terms import GitTerms
from workyard.workflows.triggers import CronTrigger, IntervalTrigger, OnceTrigger, Trigger, zone_named
from workyard.workspaces.checkouts import check_terms

Icon = Literal["bug", "code", "search", "chart-column", "megaphone", "shield-check"]
Colour = Literal["blue", "violet", "pink", "red", "orange", "amber", "green", "teal"]


class WorkflowArguments(Arguments):
    action: Literal["create", "change", "run", "read", "list"]
    name: str = ""
    new_name: str = ""
    instructions: str = Field(default="", description="Its runs see nothing of this chat.")
    cron: str = ""
    every_minutes: int = 0
    at: str = Field(default="", description="Once, or the first of every_minutes: YYYY-MM-DD HH:MM")
    zone: str = Field(default="", description="Omit for the person's own.")
    active: bool | None = Field(default=None, description="False: a draft, or pause.")
    repository: str = ""
    agent: str = ""
    tools_off: list[str] | None = None
    icon: Icon | None = None
    colour: Colour | None = None

    def plain_fields(self) -> dict[str, Any]:
        """Those that go to the workflow much as they came. An empty one counts as left out."""
        # What the model names is held to what a member may name, so it is never a folder of this machine.
        remote = check_terms(GitTerms(remote=self.repository or None), operator=False).remote
        given = self.model_dump(include={"instructions", "icon", "colour"})
        return {k: v for k, v in (given | {"name": self.new_name, "repository": remote}).items() if v}

    def trigger(self, own_zone: str, old: Trigger | None = None) -> Trigger | None:
        """One that has a zone keeps it, unless another is named."""
        zoned = old if isinstance(old, CronTrigger | OnceTrigger) else None
        zone = zone_named(self.zone) if self.zone else zoned.zone if zoned else own_zone
        if self.cron and (self.at or self.every_minutes):
            raise InvalidInput("A workflow has one schedule. Give `cron` without `at` or `every_minutes`.")
        at = _instant(self.at, zone) if self.at else None
        if self.cron:
            return CronTrigger(kind="cron", expression=self.cron, zone=zone)
        if self.every_minutes:
            return IntervalTrigger(kind="interval", minutes=self.every_minutes, start=at)
        if at:
            return OnceTrigger(kind="once", at=at, zone=zone)
        if zoned is None or zoned.zone == zone:
            return None
        if isinstance(zoned, CronTrigger):
            return zoned.model_copy(update={"zone": zone})
        same_reading = zoned.at.astimezone(ZoneInfo(zoned.zone)).replace(tzinfo=ZoneInfo(zone))
        return OnceTrigger(kind="once", at=same_reading, zone=zone)


def _instant(written: str, zone: str) -> datetime:
    try:
        at = datetime.fromisoformat(written.strip())
    except ValueError:
        raise InvalidInput(f"{written[:50]!r} is no date and time. Write it as YYYY-MM-DD HH:MM.") from None
    return at if at.tzinfo else at.replace(tzinfo=ZoneInfo(zone))
