"""A conversation's events, in words."""

import re
import sys
from typing import Protocol

from rich.text import Text

from workyard import events as ev
from workyard.conversations.listing import Conversation
from workyard.conversations.stream import Drafted
from workyard.conversations.upkeep import reach
from workyard.display import blocks, workflows
from workyard.display.blocks import first_of, one_line, stack
from workyard.display.delegates import delegate_block
from workyard.display.engines import prompted_words
from workyard.display.flags import flags_to_widen
from workyard.display.text import plain
from workyard.policy.engines import UNASKED
from workyard.values.content import Call
from workyard.values.content import Text as TextPart
from workyard.values.details import Assumption, GitRecord, JobDetails, Todos
from workyard.values.terms import Access
from workyard.words import counted

_READS = {"fs_read": ("read", "path"), "fs_glob": ("listed", "pattern"), "fs_grep": ("searched", "pattern")}
_OTHERS = {
    "shell": ("$", "command"),
    "shell_job": ("Job", "job"),
    "fs_write": ("Write", "path"),
    "fs_edit": ("Edit", "path"),
    "web_fetch": ("Fetch", "url"),
    "engine_tool": ("Use", "title"),
    "todos": ("Plan", "goal"),
    "ask": ("Asked", "question"),
    "web_search": ("Search the web for", "query"),
    "git_commit": ("Commit", "message"),
    "git_fetch": ("Fetch from the remote", ""),
    "git_push": ("Push", "branch"),
    "pull_request": ("Open the pull request", "title"),
    "assign_task": ("Assign", "title"),
    "workflow": ("Workflow", "name"),
    "task_page": ("Save the result on the task", ""),
    "view_attachment": ("View the attachment", "name"),
    "save_attachment": ("Save the attachment", "name"),
    "skill": ("Load the skill", "name"),
    "save_skill": ("Save the skill", "name"),
    "create_agent": ("Create the agent", "name"),
    "list_agents": ("List the project's agents", ""),
    "edit_prompt": ("Edit its own prompt", ""),
    "surface_open": ("Show", "path"),
    "surface_list_open": ("See what is on show", ""),
    "memory": ("Remember", "text"),
    ev.INIT_SCRIPT: ("Init script", ""),
}
_WITH_OUTPUT = ("shell", "assign_task")
_PULL_REQUEST = {"status": "Check the pull request", "merge": "Merge the pull request"}
_MARKS = {"ok": ("✓", "green"), "error": ("✗", "red"), "refused": ("✗", "red")}
_ANSWERS = {"approved": "Approved", "always": "Always allowed", "denied": "Denied", "answered": "Answered"}
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[mK]")
OUTPUT_LINES = 5
DIFF_LINES = 30
FILES = 5


class Page(Protocol):
    """Where the words go."""

    activity: str

    def print(self, item: Text) -> None: ...

    def stream(self, text: str) -> None: ...

    def finish_reply(self, text: str) -> None:
        """`text` is the whole reply, of which some may have been streamed."""

    def drop_draft(self) -> None: ...


class Narrator:
    shows_ids = True
    """Commands take them."""

    def __init__(
        self, conversation: Conversation, page: Page, *, endings: bool = True, unfolded: bool = False
    ) -> None:
        """Without `endings`, a turn's evidence is left for the caller to show. `unfolded`, nothing is cut."""
        self._unfolded = unfolded
        self._page = page
        self._endings = endings
        self._conversation = conversation
        self._calls: dict[str, Call] = {}
        self._unasked: set[str] = set()
        self._explored: list[str] = []
        self._needs: list[Access] = []

    def note_calls(self, event: ev.Event) -> None:
        if isinstance(event, ev.ModelReplied):
            self._calls |= {part.id: part for part in event.parts if isinstance(part, Call)}
        elif isinstance(event, ev.CallRequested):
            self._calls[event.call] = event.as_call()

    def show_delta(self, delta: Drafted) -> None:
        self._page.activity = "Thinking" if delta.part == "thinking" else "Writing"
        if delta.part == "text":
            self._fold()
            self._page.stream(delta.text)

    def show(self, event: ev.Event) -> None:
        match event:
            case _ if block := delegate_block(event, ids=self.shows_ids):
                self._add(block)
            case ev.ToolFinished(tool=ev.DELEGATE, outcome="ok"):
                pass  # its start has been told
            case ev.ConversationStarted():
                access = f"{event.access.profile} access, {event.access.network} network, {event.guard} guard"
                who = event.requester.title if event.requester else event.model.label
                self._note(f"{event.conversation} · {event.root} · {who} · {access}")
            case ev.CallRequested():
                self.note_calls(event)
            case ev.SandboxReported(enforcement=enforcement):
                for diagnostic in enforcement.diagnostics:
                    self._note(f"! {diagnostic}", "yellow")
            case ev.MessageSent():
                is_brief = self._conversation.origin == "run"
                text = ev.task_in_brief(event.text) if is_brief else event.text
                lines = [plain(line, "bold") for line in text.strip().splitlines()]
                self._add(Text("\n") + stack(first_of(lines, self._most(10), "line"), "> "))
                attached = [file.name for file in event.files] + [one.name for one in event.attachments]
                if names := ", ".join(dict.fromkeys(attached)):
                    self._note(one_line(f"Attached: {names}", 400))
            case ev.ModelReplied():
                self.note_calls(event)
                if text := "".join(part.text for part in event.parts if isinstance(part, TextPart)):
                    self._fold()
                    self._page.finish_reply(text)
            case ev.ModelRetried():
                self._page.drop_draft()
                self._note(f"! {event.reason} Trying again in {event.wait_s:g} s.", "yellow")
            case ev.AttachmentsRefused():
                self._note(f"! The model goes on without {', '.join(event.names)}. {event.reason}", "yellow")
            case ev.ToolStarted():
                self._page.activity = self._label(event.call, event.tool)
                if event.verdict.rule == UNASKED.rule:
                    self._unasked.add(event.call)
            case ev.ToolProgressed():
                done = f"{event.done / event.total:.0%}" if event.total else f"{event.done:g}"
                tool = self._calls[event.call].tool if event.call in self._calls else "Working"
                self._page.activity = one_line(f"{tool}: {done} {event.message or ''}", 200)
            case ev.ToolFinished():
                self._show_result(event)
            case ev.DecisionRequested():
                self._fold()
            case ev.TurnEnded():
                self._page.drop_draft()
                if self._endings and not self._conversation.requester:  # a direct call's result says it all
                    self._add(blocks.evidence_block(event))
            case _ if words := _aside(event):
                self._note(words)
        if isinstance(event, ev.ToolFinished | ev.ModelReplied):
            self._page.activity = "Working"

    def _show_result(self, event: ev.ToolFinished) -> None:
        label = self._label(event.call, event.tool)
        self._needs += [verdict.needs for verdict in event.refusals if verdict.needs]
        if event.tool in _READS and event.outcome == "ok" and not self._unfolded:
            self._explored.append(label)
            return
        heading = Text.assemble(_MARKS.get(event.outcome, ("•", "yellow")), " ", plain(label))
        body: list[Text] = []
        if isinstance(event.details, Todos):
            body = blocks.todo_lines(event.details)
        elif isinstance(event.details, GitRecord) and event.outcome == "ok":
            body = [blocks.git_line(event.details)]
        elif event.tool == "workflow":
            body = first_of(workflows.result_lines(event), self._most(DIFF_LINES), "line")
        elif isinstance(event.details, Assumption):
            body = [plain(f"Nobody was asked. Assumed: {blocks.assumed_words(event.details)}", "dim")]
        elif isinstance(event.details, JobDetails) or event.outcome != "ok" or event.tool in _WITH_OUTPUT:
            lines = _COLOUR_CODE.sub("", event.text).splitlines()
            if lines[-1:] == ["[Exit code 0.]"] and event.tool != ev.INIT_SCRIPT:
                lines.pop()
            body = [plain(line[: self._most(400)], "dim") for line in lines[-self._most(OUTPUT_LINES) :]]
            if earlier := len(lines) - len(body):
                body.insert(0, plain(f"… {counted(earlier, 'earlier line')}", "dim"))
        if event.changes:
            body += blocks.change_lines(event.changes, files=self._most(FILES), diff=self._most(DIFF_LINES))
        if event.call in self._unasked and (event.tool == "shell" or event.changes):
            body.append(plain("The engine did not ask first, so only the sandbox limited this.", "dim"))
        self._add(stack([heading, *(Text("  ") + line for line in body)]))

    def _way_to_allow(self) -> dict[str, str]:
        """The command that goes on with the access that was refused since this was last asked."""
        needs, self._needs = self._needs, []
        flags = " ".join(dict.fromkeys(flags_to_widen(self._conversation.access, each) for each in needs))
        return {"Allow": f'run --fork {self._conversation.id} {flags} "Go on"'} if flags else {}

    def _label(self, call: str, tool: str) -> str:
        verb, argument = (_READS | _OTHERS).get(tool, (tool, ""))
        arguments = self._calls[call].arguments if call in self._calls else {}
        if tool == "pull_request":
            verb = _PULL_REQUEST.get(str(arguments.get("action")), verb)
        elif tool == "workflow":
            verb = workflows.VERBS.get(str(arguments.get("action")), verb)
        elif tool == "memory" and arguments.get("id"):
            verb = "Change a memory to" if arguments.get("text") else "Forget a memory"
        about = str(arguments.get(argument) or "")
        about = about.removeprefix(f"{self._conversation.root}/") if argument == "path" else about
        about = about.strip().partition("\n")[0] if tool == "git_commit" else about
        shorten = blocks.command_line if tool == "shell" else one_line
        return shorten(f"{verb} {about}", self._most(200))

    def _most(self, limit: int) -> int:
        return sys.maxsize if self._unfolded else limit

    def _note(self, words: str, style: str = "dim") -> None:
        self._add(plain(words, style))

    def _add(self, text: Text) -> None:
        self._fold()
        self._page.print(text)

    def folding(self) -> Text | None:
        """A run of reads and searches takes one line, which is printed once the run ends."""
        if not (explored := self._explored):
            return None
        more = f", and {len(explored) - 4} more" * (len(explored) > 4)
        return Text.assemble(_MARKS["ok"], plain(f" Explored: {', '.join(explored[:4])}{more}", "dim"))

    def _fold(self) -> None:
        if line := self.folding():
            self._explored = []
            self._page.print(line)


def _aside(event: ev.Event) -> str | None:
    match event:
        case ev.InstructionsLoaded(text=text) if text:
            return f"Following {event.path}"
        case ev.EnginePrompted():
            return prompted_words(event)
        case ev.CheckoutNamed():
            return f"Named its checkout {event.name}."
        case ev.TurnResumed(recovered=True):
            return "Recovered a turn that was cut off."
        case ev.TurnInterrupted():
            return "This turn was cut off a second time, so it waited for a person."
        case ev.SettingsChanged():
            changed = [f"the {event.guard} guard"] if event.guard else []
            changed += [event.model.label] if event.model else []
            changed += ["a new budget"] if event.budget else []
            if event.packages_off is not None:
                off = ", ".join(event.packages_off)
                changed.append(f"all packages but {off}" if off else "all packages")
            return f"Now using {', '.join(changed)}." if changed else "Changed how summaries are made."
        case ev.GoalSet():
            return f"Goal: {event.goal}" if event.goal else "The goal was cleared."
        case ev.DecisionAnswered():
            return _ANSWERS[event.answer] + (f": {event.text}" if event.text else ".")
        case ev.DecisionExpired():
            return f"A request expired. {event.reason}"
        case ev.WorkspaceAwaited():
            return "Waiting for another conversation to finish its change in this folder."
        case ev.LoopNoticed():
            return "The agent is repeating itself, and was told so."
        case ev.ContextOverflowed():
            return f"The context was too large. Its limit is now taken to be {event.context_window:,} tokens."
        case ev.ContextCompacted():
            return f"Pruned old tool output, freeing about {event.tokens_freed:,} tokens."
        case ev.ContextSummarized():
            return "Summarized the earlier history to make room."
        case ev.ChangesRecorded(span=None):
            return f"The run has no record of {', '.join(event.changes.uncovered)}."
        case ev.ChangesRecorded():
            return "The computer is back, and the run's changes are recorded."
        case ev.ChangesUndone():
            turns = reach(event.turn, event.since)
            return f"{'Put back' if event.redo else 'Undid'} the file changes of {turns}."
    return None
