"""Delegates, briefly: a line when one starts, and a few when it ends."""

from rich.text import Text

from workyard import events as ev
from workyard.conversations.decisions import Decision
from workyard.display.blocks import cost_words, decision_block, first_of, one_line, stack
from workyard.display.text import plain
from workyard.values.details import DelegateReport
from workyard.words import counted

REPORT_LINES = 5


def delegate_block(event: ev.Event, *, ids: bool) -> Text | None:
    """`None` for an event that is not about a delegate."""
    match event:
        case ev.DelegateStarted():
            how = ", ".join(
                filter(None, [event.delegate * ids, event.persona, "in the background" * event.background])
            )
            return plain(f"↳ Delegated: {event.title}" + f" ({how})" * bool(how), "dim")
        case ev.ToolFinished(details=DelegateReport() as report):
            return _ending("Report" + f" of {report.delegate}" * ids, event.text, report)
        case ev.DelegateReported():
            return _ending(
                f"Background report of {event.report.delegate if ids else event.title}",
                event.text,
                event.report,
            )
    return None


def request_block(request: Decision) -> Text:
    """A decision, and who asks for it if that is not the agent."""
    block = decision_block(request.subject, request.verdict)
    if request.requester:
        return stack([block, plain(f"  {request.requester.title} asks for this, not the agent.", "yellow")])
    if request.delegate:
        return stack([block, plain(f"  Asked by the delegate {request.delegate}", "dim")])
    return block


def _ending(heading: str, text: str, report: DelegateReport) -> Text:
    facts = [
        heading,
        report.outcome.replace("_", " "),
        counted(report.evidence.steps, "step"),
        *(f"{count} {tool}" for tool, count in report.calls.items()),
        cost_words(report.evidence.usage),
    ]
    mark = ("✓", "green") if report.outcome == "done" else ("•", "yellow")
    lines = [plain(one_line(line, 400), "dim") for line in text.splitlines() if line.strip()]
    said = [Text("  ") + line for line in first_of(lines, REPORT_LINES, "line")]
    return stack([Text.assemble(mark, " ", plain(" · ".join(filter(None, facts)))), *said])
