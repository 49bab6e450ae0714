"""How a run looks in a terminal."""

import shlex

from rich.text import Text

from workyard.computers.naming import ComputerBrief
from workyard.display import blocks
from workyard.display.blocks import first_of, stack
from workyard.display.engines import way_to_open
from workyard.display.text import plain
from workyard.runs.evidence import RunReport
from workyard.runs.listing import Run
from workyard.runs.queueing.line import PAUSED
from workyard.runs.reviewing.flags import ReviewFlag
from workyard.values.changes import Changes
from workyard.values.details import Evidence
from workyard.words import counted

SUMMARY_LINES = 40

_COLOURS = {"done": "green", "failed": "red", "blocked": "red", "queued": "", "preparing": "", "working": ""}


def status_words(run: Run) -> str:
    return run.status.replace("_", " ")


def setup_words(run: Run) -> str:
    chosen = run.settings
    return f"{run.agent_name} · {chosen.model.label} · {chosen.mode} mode"


def about_block(run: RunReport) -> Text:
    """What was asked for, and what the agent says of it."""
    chosen = run.settings
    access = f"{chosen.access_profile} access, {chosen.network} network, Git level {chosen.git}"
    facts = {
        "Run": f"{run.id}, of " + (f"workflow {run.workflow}" if run.workflow else f"task {run.task}"),
        "Assigned": f"{run.created_at.astimezone():%b %d %H:%M}, by {run.author.name}",
        "Agent": setup_words(run),
        "Computer": run.computer and run.computer.kind != "server" and _computer_words(run.computer),
        "Access": access + f", outside {chosen.outside}" * (chosen.outside != "none"),
        "Remote": run.repository and run.repository + f", on {chosen.branch}" * bool(chosen.branch),
        "Tools off": ", ".join(chosen.tools_off),
        "Continues": run.continues,
        "Continued": ", ".join(run.follow_ups),
        "Tags": ", ".join(run.tags),
    }
    sections = {name: [plain(words)] for name, words in facts.items() if isinstance(words, str) and words}
    diagnostics = run.enforcement.diagnostics if run.enforcement else ()
    sections["Sandbox"] = [plain(diagnostic, "yellow") for diagnostic in diagnostics]
    sections["It says"] = first_of([*map(plain, (run.summary or "").splitlines())], SUMMARY_LINES, "line")
    return stack([plain(run.title, "bold"), *blocks.labelled(sections)])


def outcome_block(run: RunReport) -> Text:
    """Where it stands, its evidence so far, and what can be done next."""
    heading = plain(status_words(run).capitalize(), f"bold {_COLOURS.get(run.status, 'yellow')}")
    sections = {"Folder": [plain(run.folder)] if run.folder else []}
    if run.conversation:
        heading.append(f" · {counted(run.steps, 'step')} · {run.seconds:g} s", "not bold dim")
        sections |= blocks.evidence_sections(_evidence(run))
    sections["Check"] = first_of([*map(_flag_line, run.flags)], blocks.MAX_EVIDENCE_ROWS, "warning")
    if run.flags_unknown and run.changed_files:
        sections["Check"] = [plain("Its files are out of reach, so none could be flagged.", "yellow")]
    lines = [Text(), heading, *([plain(f"  {run.reason}")] if run.reason else [])]
    lines += [*blocks.labelled(sections), *blocks.move_lines(next_moves(run))]
    for decision in run.decisions:
        lines += [blocks.decision_block(decision.subject, decision.verdict), blocks.how_to_answer(decision)]
    return stack(lines)


def next_moves(run: RunReport) -> dict[str, str]:
    changed = bool(run.ended_at and run.changed_files) and not (run.computer and run.computer.revoked)
    may_continue = run.ended_at and "continue" in run.can
    allow = shlex.join(word for host in run.refused_hosts for word in ("--allow-host", host))
    engine = run.settings.model.engine
    moves = {
        "First": run.behind and f"runs wait {run.behind}",
        "Follow": run.status in ("queued", "preparing", "working", "interrupted") and f"runs wait {run.id}",
        "Retry": run.status == "blocked" and "answer" in run.can and f"runs retry {run.id}",
        "Resume": run.reason == PAUSED and "runs resume",
        "Review": changed and "inspect" in run.can and f"runs diff {run.id}",
        "Apply": changed and "inspect" in run.can and run.kind != "folder" and f"runs apply {run.id}",
        "Open": may_continue and engine and run.folder and way_to_open(engine, run.folder),
        "Go on": may_continue and f'runs follow-up {run.id} "…"',
        "Allow": may_continue and allow and f"runs follow-up {run.id} {allow}",
    }
    return {name: move for name, move in moves.items() if isinstance(move, str) and move}


def _computer_words(computer: ComputerBrief) -> str:
    return computer.name + (
        ", no longer paired" if computer.revoked else "" if computer.online else ", offline"
    )


def _flag_line(flag: ReviewFlag) -> Text:
    return plain(f"{flag.path}: {flag.reason}", "yellow")


def _evidence(run: RunReport) -> Evidence:
    changes = Changes(
        files=tuple(run.changed_files), more_files=run.more_files, uncovered=tuple(run.uncovered)
    )
    return Evidence(changes=changes, **{name: value for name, value in run if name in Evidence.model_fields})
