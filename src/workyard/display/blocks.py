"""How diffs, decisions and evidence look in a terminal."""

from collections.abc import Iterable, Mapping, Sequence

from rich.text import Text

from workyard.conversations.decisions import Decision
from workyard.conversations.upkeep import Undo, reach
from workyard.display.text import plain
from workyard.display.workflows import proposed
from workyard.events import TurnEnded
from workyard.values.changes import Changes, FileChange
from workyard.values.content import Usage
from workyard.values.details import Assumption, CommandRecord, Evidence, GitRecord, Todos
from workyard.values.subjects import ActSubject, CommandSubject, FileSubject, HostSubject, Question, Subject
from workyard.values.terms import Rule, Verdict
from workyard.words import counted

_DIFF_STYLES = {"+": "green", "-": "red", "@": "dim"}
_RULES = {
    "command": "the command {}",
    "unsandboxed_command": "the command {}, with no sandbox",
    "write": "changing files under {}",
    "host": "connecting to {}",
    "package_tool": "the package's tool {}, with any arguments",
    "mcp_tool": "the MCP tool {}, with any arguments",
}
_ENDINGS = {
    "done": ("Done", "green"),
    "stopped": ("Stopped", "yellow"),
    "failed": ("Failed", "red"),
    "budget_spent": ("Budget spent", "yellow"),
}
_TODO_MARKS = {"pending": "[ ]", "doing": "[>]", "done": "[x]"}
MAX_EVIDENCE_ROWS = 20


def stack(lines: Iterable[Text], indent: str = "") -> Text:
    return Text("\n").join(Text(indent) + line for line in lines)


def labelled(sections: Mapping[str, Sequence[Text]], indent: str = "  ") -> list[Text]:
    """Each section's name stands beside its first line. One with no lines is left out."""
    width = max([9, *map(len, sections)]) + 1
    return [
        Text.assemble(plain(f"{indent}{'' if position else name:<{width}}", "dim"), line)
        for name, lines in sections.items()
        for position, line in enumerate(lines)
    ]


def one_line(text: str, limit: int = 100) -> str:
    line = " ".join(text[: limit * 4].split())
    return line if len(line) <= limit else f"{line[: limit - 1]}…"


def command_line(command: str, limit: int = 100) -> str:
    """Joined by spaces alone, its lines would read as some other command."""
    return one_line(command.strip().replace("\n", " ↵ "), limit)


def first_of(lines: Sequence[Text], limit: int, noun: str, unlisted: int = 0) -> list[Text]:
    more = max(len(lines) - limit, 0) + unlisted
    return [*lines[:limit], *[plain(f"… {counted(more, 'more ' + noun)}", "dim")] * bool(more)]


def diff_lines(change: FileChange) -> list[Text]:
    lines = (change.diff or "").removesuffix("\n").split("\n") if change.diff else []
    return [plain(line.removesuffix("\r"), _DIFF_STYLES.get(line[:1], "")) for line in lines]


def file_line(change: FileChange) -> Text:
    line = plain(change.path.replace("\n", "\\n"))
    if change.change != "modified":
        line.append(f" ({change.change})", "dim")
    if change.lines_added or change.lines_removed:
        line += Text.assemble((f" +{change.lines_added}", "green"), (f" -{change.lines_removed}", "red"))
    return line


def change_lines(changes: Changes, *, files: int, diff: int) -> list[Text]:
    """At most `files` files, each with at most `diff` lines of its diff."""
    blocks = [
        [file_line(file), *(Text("  ") + line for line in first_of(diff_lines(file), diff, "line") if diff)]
        for file in changes.files[:files]
    ]
    unlisted = len(changes.files) - len(blocks) + changes.more_files
    uncovered = [plain(f"Undo does not cover {what}", "yellow") for what in changes.uncovered]
    return [
        *(line for block in blocks for line in block),
        *first_of([], 0, "file", unlisted),
        *first_of(uncovered, files, "path"),
    ]


def undo_title(undo: Undo) -> str:
    turns = reach(undo.turn, undo.since)
    return f"{'Putting back' if undo.redo else 'Undoing'} the file changes of {turns} does this:"


def undo_lines(undo: Undo, *, diff: int) -> list[Text]:
    lines = change_lines(undo.changes, files=len(undo.changes.files) or 20, diff=diff)
    if undo.caches:
        lines.append(plain(f"Removes {counted(len(undo.caches), 'cache folder')} that the turn made", "dim"))
    lines += [plain(f"Leaves {path}, which someone has changed since", "yellow") for path in undo.conflicts]
    return [*lines, plain("Commits and anything else in .git, and ignored folders, stay as they are.", "dim")]


def todo_lines(todos: Todos) -> list[Text]:
    return [
        *(
            plain(f"{_TODO_MARKS[s.status]} {s.text}", "dim" if s.status == "done" else "")
            for s in todos.steps
        ),
        *(plain(f"Done when: {condition}", "dim") for condition in todos.done_when),
    ]


def rule_words(rule: Rule) -> str:
    return _RULES[rule.kind].format(f"`{rule.pattern}`" if "command" in rule.kind else rule.pattern)


def decision_block(subject: Subject, verdict: Verdict | None) -> Text:
    """All of what would happen, why it is asked, and what "always" would store."""
    match subject:
        case CommandSubject():
            title = f"Run this command{' in the background' * subject.background}, in {subject.folder}"
            title += "?" if subject.sandboxed else ", with no sandbox?"
            body = [plain(line, "bold") for line in subject.command.split("\n")]
        case FileSubject(change=change):
            title = f"{'Create' if subject.digest is None else 'Change'} {subject.path}?"
            body = diff_lines(change) if change else []
        case HostSubject():
            title = f"Connect to {subject.host}, port {subject.port}, for the rest of this conversation?"
            body = [plain(subject.url, "bold")] if subject.url else []
        case ActSubject():
            title = subject.title if subject.title.endswith("?") else f"{subject.title}?"
            facts = {fact.label: [*map(plain, fact.text.split("\n"))] for fact in subject.facts}
            facts = proposed(subject.facts, subject.workflow) if subject.workflow else facts
            body = labelled(facts, indent="")
        case Question():
            title = subject.question
            body = [
                plain(f"{number}. {option}")
                + plain(" (recommended)" * (option == subject.recommended), "dim")
                for number, option in enumerate(subject.options, 1)
            ]
            if subject.recommended and not subject.options:
                body = [plain(f"Recommended: {subject.recommended}", "dim")]
    if verdict:
        body.append(plain(f"Why it asks: {verdict.reason}", "dim"))
        body += [plain(f"Always would allow {rule_words(rule)}", "dim") for rule in verdict.always]
    return stack([Text(), plain(f"? {title}", "bold yellow"), *(Text("  ") + line for line in body)])


def chosen(question: Question, typed: str) -> str:
    """A number stands for the option that is shown with it, unless it is an option itself."""
    numbered = {str(number): option for number, option in enumerate(question.options, 1)}
    return typed if typed in question.options else numbered.get(typed, typed)


def how_to_go_on(decision: Decision) -> str:
    return f"workyard {'runs wait' if decision.origin == 'run' else 'resume'} {decision.conversation}"


def how_to_answer(decision: Decision) -> Text:
    answer = f'answer {decision.id} "…"' if decision.kind == "question" else f"approve {decision.id}"
    ways = f"workyard {answer}, or workyard deny {decision.id}"
    return plain(f"\nWaiting for you: {ways}\nThen: {how_to_go_on(decision)}")


def move_lines(moves: Mapping[str, str]) -> list[Text]:
    return labelled({name: [plain(f"workyard {move}", "dim")] for name, move in moves.items()})


def git_line(record: GitRecord) -> Text:
    return plain(record.text + f" {record.url}" * bool(record.url and record.url not in record.text))


def assumed_words(assumed: Assumption) -> str:
    return one_line(assumed.answer or "whatever the agent thinks best", 200)


def _assumption_line(assumed: Assumption) -> Text:
    return plain(f"{one_line(assumed.question, 200)} → {assumed_words(assumed)}")


def cost_words(spent: Sequence[Usage]) -> str:
    prices = [usage.estimated_usd for usage in spent if usage.estimated_usd is not None]
    if len(prices) < len(spent):
        return "price unknown"
    return f"about ${sum(prices):.{2 if sum(prices) >= 0.1 else 4}f}" if spent else ""


def evidence_block(ended: TurnEnded, sections: Mapping[str, Sequence[Text]] | None = None) -> Text:
    """With all of its sections, unless others are given."""
    evidence, (word, colour) = ended.evidence, _ENDINGS[ended.outcome]
    heading = plain(word, f"bold {colour}")
    heading.append(
        f" · turn {ended.turn} · {counted(evidence.steps, 'step')} · {evidence.seconds:g} s", "not bold dim"
    )
    reason = [plain(f"  {ended.reason}")] if ended.reason else []
    return stack([Text(), heading, *reason, *labelled(sections or evidence_sections(evidence))])


def evidence_sections(evidence: Evidence) -> dict[str, list[Text]]:
    return {
        "Files": change_lines(evidence.changes, files=MAX_EVIDENCE_ROWS, diff=0)
        or [plain("none changed", "dim")],
        "Commands": _command_lines(evidence.commands),
        "Git": first_of([*map(git_line, evidence.git)], MAX_EVIDENCE_ROWS, "Git step"),
        "Assumed": first_of([*map(_assumption_line, evidence.assumptions)], MAX_EVIDENCE_ROWS, "answer"),
        "Refused": [plain(", ".join(evidence.refused_hosts), "yellow")] * bool(evidence.refused_hosts),
        "Usage": [plain(usage_words(usage)) for usage in evidence.usage],
    }


def _command_lines(commands: Sequence[CommandRecord]) -> list[Text]:
    """Wherever the witness changes, a line names the new one."""
    earlier = len(commands) - MAX_EVIDENCE_ROWS
    lines = [plain(f"… {counted(earlier, 'earlier command')}", "dim")] if earlier > 0 else []
    reported = False
    for each in commands[-MAX_EVIDENCE_ROWS:]:
        if each.reported != reported:
            reported = each.reported
            lines.append(plain("reported by the engine:" if reported else "seen by Workyard:", "dim"))
        end = "no exit " if each.exit_code is None else f"exit {each.exit_code:<3}"
        is_fine = each.exit_code == 0 or (reported and each.exit_code is None)
        lines.append(plain(end, "dim" if is_fine else "red") + plain(f" {command_line(each.command)}"))
    return lines


def usage_words(usage: Usage) -> str:
    cached = f" ({usage.cache_read_tokens:,} cached)" * bool(usage.cache_read_tokens)
    cost = cost_words([usage]) + " (an estimate)" * (usage.estimated_usd is not None)
    return f"{usage.model}: {usage.input_tokens:,} tokens in{cached}, {usage.output_tokens:,} out, {cost}"
