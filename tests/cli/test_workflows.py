import asyncio
from datetime import UTC, datetime

from tests.support.scripted import say
from workyard.app import open_app
from workyard.settings import load_settings
from workyard.workflows.records import WORKFLOWS
from workyard.workflows.stopping import halt

NINE = ("--cron", "0 9 * * 1-5", "--tz", "Europe/Paris")


def test_preview_prints_iso_times_with_offsets(yard):
    asked = ("workflows", "preview", "--cron", "30 1 * * *", "--tz", "America/New_York", "--count", 2)
    times = ["2026-11-01T01:30:00-04:00", "2026-11-02T01:30:00-05:00"]
    assert yard(*asked, "--after", "2026-10-31T12:00:00Z").out.split() == times
    assert yard(*asked, "--after", "2026-11-01", "--json").json == times


def test_a_bad_schedule_is_wrong_usage(yard):
    for flags, cause in [
        (("--cron", "0 25 * * *", "--tz", "UTC"), "'25' is no hour"),
        (("--cron", "0 9 * * *", "--tz", "Europe/Pariss"), "Did you mean Europe/Paris?"),
        (("--cron", "0 9 * * *"), "--cron and --tz go together"),
        ((*NINE, "--webhook"), "one trigger"),
        (("--every", "1d", "--tz", "UTC"), "--tz goes with"),
        (("--every", "30s"), "no interval"),
        (("--at", "tomorrow"), "is no time"),
        (("--at", "2020-01-01T09:00"), "has passed"),
        ((), "say when"),
    ]:
        refused = yard("workflows", "create", "Triage", "--prompt", "Sort.", *flags)
        assert (refused.code, cause in refused.err) == (2, True), refused.err


def test_a_workflow_from_creation_to_deletion_with_no_server(yard):
    began = datetime.now(UTC)
    made = yard(
        "workflows", "create", "Triage", *NINE, "--prompt", "Sort.", "--tool-off", "web_*", "--json"
    ).json
    assert (made["state"], made["settings"]["model"]["name"]) == ("draft", "scripted")
    assert "No server is running" in yard("workflows", "activate", made["id"]).err
    assert (
        "Every weekday at 08:30 (Paris time)"
        in yard("workflows", "edit", "triage", "--cron", "30 8 * * 1-5", "--profile", "quick").out
    )
    [listed] = yard("workflows", "list", "--json").json
    assert (listed["state"], listed["tools_off"]) == ("active", ["web_*"])
    assert listed["settings"] == made["settings"]
    assert datetime.fromisoformat(listed["next_fires"][0]) > began

    yard.model.then(say("Sorted."))
    queued = yard("workflows", "run", "Triage", "--json")
    assert "No server is running" in queued.err
    assert yard("runs", "wait", queued.json["id"], "--json").json["summary"] == "Sorted."
    assert yard("workflows", "history", "Triage").out.split("\t")[1:4] == [
        "run now",
        "done",
        queued.json["id"],
    ]
    assert f"done {queued.json['id']}" in yard("workflows", "show", "Triage").out

    assert yard("workflows", "pause", "Triage", "--json").json["state"] == "paused"
    assert yard("workflows", "delete", "Triage").code == 2
    assert yard("workflows", "delete", "Triage", "--yes").code == 0
    assert "There is no workflow 'Triage'" in yard("workflows", "show", "Triage").err


def test_the_command_line_warns_of_a_webhooks_reach_a_mistyped_tool_and_a_pause(yard):
    flags = ("--webhook", "--folder", yard.root, "--tool-off", "web", "--activate")
    warned = yard("workflows", "create", "Triage", "--prompt", "Sort.", *flags).err
    assert f"its runs can change {yard.root}." in warned
    assert "--tool-off web matches no tool" in warned

    async def fail_for_the_last_time():
        async with open_app(load_settings(yard.environ), yard.environ) as (runtime, _):
            await runtime.database.write(lambda db: halt(db, db.execute(WORKFLOWS).one(), "It failed."))

    asyncio.run(fail_for_the_last_time())
    assert "Triage paused itself. It failed." in yard("decisions").err
    yard("workflows", "pause", "Triage")
    assert yard("decisions").err == ""
