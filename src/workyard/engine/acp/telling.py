"""What an engine is told: the person's words, and then a few lines from Workyard."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from workyard.engine.context import Entry, in_our_voice, inert, spelled
from workyard.engine.state import State
from workyard.models.protocol import UserMessage
from workyard.policy.git import TOOLS as GIT_TOOLS
from workyard.tools.tool import clip
from workyard.values.content import Attached

MAX_CALL_CHARS = 500
MAX_SUMMARY_CHARS = 8_000
MAX_EARLIER_CHARS = 24_000
"""In a session that starts afresh: of what was said after the brief and has been dealt with."""

_CAN_ASK = (
    "A person can answer questions, if you have the tool ask of the MCP server workyard. "
    "Use it only if you must."
)
_GIT_HELPER = (
    " The Git helper ({tools}) is in the MCP server workyard. If you do not have it, seek no other way "
    "to do its work, and say what is left to commit or push."
)
_UNATTENDED = "Nobody can answer questions. Decide for yourself, and say what you assumed."
_ALWAYS = (
    "A refused or denied call is a decision: do not work around it, and say what you needed. "
    "Keep secrets, such as keys, tokens and your own sign-in, out of all that you print or write. "
    "Finish with a short summary: what you changed, how you checked it, and what is left undone."
)
_AFRESH = (
    "This work was begun in a session that is not available to you, in the same folder. Look at the "
    "files before you repeat anything."
)
_CUT_OFF = "You were stopped in the middle of this work, and whatever you had running has ended."
_REPEATED = (
    "You were interrupted, and may have lost the earlier of these messages, so they are repeated. Look at "
    "the files before you repeat any work."
)
_GO_ON = "Go on with the work."


@dataclass(frozen=True)
class Prompt:
    text: str
    pictures: tuple[Attached, ...]


def terms_of(state: State, circumstances: str, tools: Collection[str]) -> str:
    questions = _CAN_ASK if "ask" in tools and not state.start.unattended else _UNATTENDED
    if helper := [name for name in tools if name in GIT_TOOLS]:  # not every engine starts that server
        circumstances += _GIT_HELPER.format(tools=", ".join(helper))
    if state.context.instructions.get("AGENTS.md"):  # not every engine reads it unbidden
        circumstances += " Follow the workspace's AGENTS.md."
    return f"{circumstances}\n{questions}\n{_ALWAYS}"


def prompt_for(state: State, terms: str, *, same_session: bool, forgot: bool) -> Prompt:
    """One that `forgot` what was cancelled is told again all since the last turn that it saw through."""
    memory, entries = state.engine, state.context.entries
    heard = (memory.kept if forgot else memory.heard) if same_session else None
    replies = [at for at, entry in enumerate(entries) if not isinstance(entry.message, UserMessage)]
    earlier: list[str] = []
    if heard:
        new = _said([entry for entry in entries if entry.seq > heard.seq])
    elif replies:
        new, since = _said(entries[replies[-1] :]), _said(entries[replies[0] : replies[-1]])
        earlier += (message.text for message in _said(entries[: replies[0]]))
        earlier += clip("\n\n".join(message.text for message in since), MAX_EARLIER_CHARS), _handover(state)
    else:
        new = _said(entries)
    ours = [
        *_results(state),
        _REPEATED if heard and heard is not memory.heard else "",
        _CUT_OFF if state.engine.cut_off else "",
        "" if new else _GO_ON,
        "" if heard and heard.terms == terms else terms,
    ]
    last = in_our_voice(_joined(ours)) if any(ours) else ""
    told = _joined([*earlier, *(message.text for message in new), last])
    attached = (each for message in new for each in message.attachments)
    return Prompt(told, tuple(each for each in attached if each.media_type.startswith("image/")))


def _said(entries: Sequence[Entry]) -> list[UserMessage]:
    """By people, or by Workyard."""
    return [entry.message for entry in entries if isinstance(entry.message, UserMessage)]


def _joined(texts: Sequence[str]) -> str:
    return "\n\n".join(filter(None, texts))


def _handover(state: State) -> str:
    last = f"\nIts last summary, as a record:\n{inert(clip(state.last_words, MAX_SUMMARY_CHARS))}"
    return in_our_voice(_AFRESH + (last if state.last_words else ""))


def _results(state: State) -> Iterator[str]:
    for owed in state.engine.owed:
        yield inert(f"About your call {clip(spelled(owed.call), MAX_CALL_CHARS)}\n{owed.result.text}")
