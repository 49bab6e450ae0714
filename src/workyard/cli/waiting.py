"""Sees a run through the queue and its work, until it ends or must be left waiting."""

import asyncio

from workyard.cli.command import Exit
from workyard.cli.follow import EXITS, on_interrupt, show_until_at_rest, stored_events, until_at_rest
from workyard.cli.output import complain, console, print_json, say
from workyard.cli.prompts import can_ask
from workyard.cli.run_blocks import outcome_block, setup_words
from workyard.cli.screen import Screen
from workyard.cli.timeline import Timeline
from workyard.client.api import Api
from workyard.conversations.listing import get_conversation
from workyard.errors import WorkyardError
from workyard.runs.control import stop_run
from workyard.runs.evidence import RunReport, get_run
from workyard.runs.listing import get_run_queue
from workyard.runs.queueing.line import PAUSED

POLL_SECONDS = 0.25

_UNDER_WAY = ("queued", "preparing", "working", "interrupted")


async def wait_for(api: Api, run: RunReport, *, as_json: bool) -> int:
    if not as_json:
        say(f"{run.id} · {run.title} · {setup_words(run)}", "dim")
    if not run.ended_at:
        on_interrupt(lambda: api(stop_run, run.id))
        run = await _until_begun(api, run, as_json=as_json)
    goes_on = run.status in (*_UNDER_WAY, "waiting")
    if run.conversation and "inspect" in run.can and (goes_on or not as_json):
        conversation = await api(get_conversation, run.id)
        with Timeline(conversation, animate=not as_json, endings=False) as timeline:
            if goes_on:
                run = await _follow(api, run, timeline, as_json=as_json)
            if not as_json:  # it may have ended before it could be followed
                async for event in stored_events(api, run.id, max(run.traces_after, timeline.seen)):
                    timeline.show(event)
    if not as_json:
        console().print(outcome_block(run))
    else:
        print_json(run)
        if run.reason and run.status != "done":
            complain(run.reason, run.status.replace("_", " "))
    return (
        Exit.WAITING
        if run.status in ("queued", "paused") or _is_stranded(run)
        else EXITS.get(run.status, Exit.FAILED)
    )


async def _until_begun(api: Api, run: RunReport, *, as_json: bool) -> RunReport:
    """One whose log the caller may not read is waited for to its end."""

    def start() -> asyncio.Task[bool]:
        return asyncio.create_task(api.carry_out(run.id, attended=can_ask() and not as_json))

    starting, screen = start(), Screen(animate=not as_json)
    try:
        while True:
            await asyncio.wait([starting], timeout=POLL_SECONDS)
            started = starting.result() if starting.done() else None
            run = await api(get_run, run.id)
            if started is False or run.status not in _UNDER_WAY or run.reason == PAUSED:
                return run
            if started and run.conversation and "inspect" in run.can:
                return run
            if started and run.status == "interrupted":  # another process had it, and has died
                starting = start()
            doing = {"queued": "Queued", "working": "Working"}.get(run.status, "Preparing its folder")
            screen.activity = f"{doing}. {run.reason}" if run.reason else doing
            if started:
                await asyncio.sleep(POLL_SECONDS)
    finally:
        screen.close()
        starting.cancel()


async def _follow(api: Api, run: RunReport, timeline: Timeline, *, as_json: bool) -> RunReport:
    """Its conversation may be at rest for a moment, before a server takes it up again."""
    seen = run.traces_after
    while True:
        try:
            if as_json:
                seen = (await until_at_rest(api, run.id, seen, lambda _: None)).seq
            else:
                seen = (await show_until_at_rest(api, timeline, run.id, seen)).seq
        except WorkyardError:
            seen = max(seen, timeline.seen)
            if not _is_elsewhere(run) and (await api(get_run, run.id)).status != "blocked":
                raise
        run = await api(get_run, run.id)
        if _is_stranded(run) and (await api(get_run_queue, run.project)).served:
            run = await _until_back(api, run)
        if run.status != "working":
            return run
        await asyncio.sleep(POLL_SECONDS)


def _is_elsewhere(run: RunReport) -> bool:
    return run.computer is not None and run.computer.kind != "server"


def _is_stranded(run: RunReport) -> bool:
    return run.status == "interrupted" and _is_elsewhere(run)


async def _until_back(api: Api, run: RunReport) -> RunReport:
    complain(run.reason or "It was interrupted, and is about to go on.", "note")
    while _is_stranded(run):
        await asyncio.sleep(POLL_SECONDS)
        run = await api(get_run, run.id)
    return run
