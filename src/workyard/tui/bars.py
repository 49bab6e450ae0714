"""The lines around the transcript, each worked out from the session alone."""

from pathlib import PurePath

from rich.text import Text

from workyard.conversations.presenting import Presentation
from workyard.display.blocks import cost_words, decision_block, first_of, one_line, stack
from workyard.display.text import plain
from workyard.models.providers import HOW_TO_SET_A_MODEL
from workyard.tui.session import Opened, Session
from workyard.words import counted

ROWS = 3
_LEAST_ROOT = 18
_WELCOME = """
  Say what you want done. The agent works in the folder below.
  It asks when it must, and what it changes can be undone.

  @  name a file       ctrl+r  go back to a conversation
  /  run a command     ?       all the keys
"""


def welcome(session: Session) -> Text:
    if session.model:
        return plain("\n  Workyard\n", "bold") + plain(_WELCOME, "not bold dim")
    return plain(f"No model is set up. {HOW_TO_SET_A_MODEL}")


def diagnostics(lines: tuple[str, ...], *, folded: bool) -> Text:
    shown = [Text.assemble(("! ", "yellow"), plain(line)) for line in lines]
    if folded and len(lines) > 2:
        shown[1:] = [plain(f"  … {len(lines) - 1} more limits of this sandbox: /status", "dim")]
    return stack(shown)


def request(session: Session) -> Text:
    if not (session.opened and (decision := session.request)):
        return Text()
    titles = {delegate.id: f" “{delegate.title}”" for delegate in session.opened.delegates}
    asker = (
        [plain(f"↳ From the delegate{titles.get(decision.delegate, '')}", "dim")] if decision.delegate else []
    )
    if decision.requester:
        asker = [plain(f"{decision.requester.title} asks for this, not the agent.", "yellow")]
    return stack([*asker, decision_block(decision.subject, decision.verdict)[1:]])


def pinned(opened: Opened) -> Text:
    """The plan's next step, the delegates at work and the queue."""
    lines = []
    todos = opened.context.todos if opened.context else None
    if (
        todos
        and opened.conversation.advancing
        and (left := [step for step in todos.steps if step.status != "done"])
    ):
        step = next((step for step in left if step.status == "doing"), left[0])
        lines.append(_row(f"Plan {len(todos.steps) - len(left)}/{len(todos.steps)}", step.text))
    delegates = [
        _row("Delegate", f"{one_line(each.title, 40)} · {counted(each.steps, 'step')} · {each.status}")
        for each in opened.delegates
        if each.status in ("working", "waiting", "interrupted")
    ]
    queued = [
        _row("Next" if each.delivery == "steer" else "Queued", each.text)
        for each in opened.queue.messages
        if each.seq in opened.story.unread
    ]
    return stack([*lines, *first_of(delegates, ROWS, "delegate"), *first_of(queued, ROWS, "message")])


def standing(session: Session) -> Text:
    """Why nothing is happening, where that is not plain to see."""
    if session.lost:
        return plain(f"{session.lost} Trying again…", "yellow")
    if not (opened := session.opened):
        return Text()
    now = opened.conversation
    if opened.gone:
        return plain(
            "This conversation was deleted, or you may no longer read it. /clear starts anew.", "red"
        )
    if now.advancing:
        return Text()
    if now.problem:
        return plain(f"{now.problem} Enter tries again.", "red")
    if now.status == "interrupted" and "send" in now.can:
        return plain("This turn was cut off. Enter goes on with it.", "yellow")
    if opened.queue.held:
        return plain("The queue is held. Enter sends the first; ↑ takes back the last.", "dim")
    return plain("Waiting for someone to answer.", "dim") if now.status == "waiting" else Text()


def placeholder(session: Session) -> str:
    if not (opened := session.opened):
        return "What should be done?"
    if session.request and session.request.kind == "question":
        return "Your answer"
    if session.request:
        return "/deny REASON tells it why" + " · enter queues a message" * ("send" in opened.conversation.can)
    if "send" not in opened.conversation.can:
        return "Read only · esc goes back" if opened.within else "Read only · ctrl+r for your conversations"
    if session.is_busy:
        return "enter queues a message · ctrl+s steers with it now"
    return f"Reply · {'/undo takes back these changes · ' * opened.story.can_undo}? for the keys"


def footer(session: Session, width: int, home: str | None) -> Text:
    """What does not fit is dropped from the right, but never the badge or what needs the person."""
    presentation = session.presentation
    badge = plain(f" {presentation.profile.upper()} ", _badge_style(presentation)) if presentation else Text()
    elsewhere = sum(not session.is_here(each) for each in session.needs_you)
    calling = plain(f" · {elsewhere} need{'s' * (elsewhere == 1)} you (ctrl+n)" * bool(elsewhere), "yellow")
    root = plain(_short(presentation.root, home) if presentation else "")
    room = width - badge.cell_len - calling.cell_len - 3
    facts = [*filter(None, _facts(session))]
    while (right := plain(" · ".join(facts), "dim")).cell_len > room - min(
        root.cell_len, _LEAST_ROOT
    ) and facts:
        facts.pop()
    while root.cell_len > max(room - right.cell_len, 1):
        root = Text("…") + root[2:]
    left = Text(" ").join(part for part in (root, badge) if part)
    return Text.assemble(
        left, " " * (width - left.cell_len - right.cell_len - calling.cell_len), right, calling
    )


def _facts(session: Session) -> list[str | None]:
    model, opened = session.model, session.opened
    context = opened.context if opened and not (model and model.engine) else None
    cost = cost_words(opened.conversation.usage) if opened else ""
    return [
        session.guard,
        one_line(model.label if model.base_url or model.engine else model.name.split(":", 1)[-1], 28)
        if model
        else None,
        f"{model.effort} effort" if model and model.effort else None,
        f"{context.tokens / context.context_window:.0%} context" if context and context.tokens else None,
        cost.replace("about ", "~") if "$" in cost else None,
    ]


def _badge_style(presentation: Presentation) -> str:
    return "bold reverse red" if presentation.profile == "unconfined" else "bold reverse"


def _short(root: str, home: str | None) -> str:
    path = PurePath(root)
    shown = str("~" / path.relative_to(home)) if home and path.is_relative_to(home) else root
    return shown.strip().replace("\n", "\\n").replace("\t", "\\t")


def _row(name: str, words: str) -> Text:
    return Text.assemble((f"{name:<9} ", "dim"), plain(one_line(words, 300)))
