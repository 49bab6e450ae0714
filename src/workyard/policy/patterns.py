"""The patterns of "always allow" for commands: what one covers, and which to offer.

A pattern is a command. One simple command stands for a part of a script, and a last word `*` for any further
arguments. Any other pattern stands only for the very same script.
"""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence

from workyard.errors import InvalidInput
from workyard.policy.readonly import git_subcommand
from workyard.policy.shell import Part, analyse
from workyard.policy.words import Word

_NAME = r"\w[\w:.-]*"
_RUNNER = r"python[0-9.]* -m|(?:uv|poetry|pdm|pipenv) run|(?:bundle|pnpm) exec|npx|bunx"
_EVERYDAY = (
    "pytest|unittest|tox|nox|ruff|black|isort|flake8|pylint|mypy|pyright|venv|compileall",
    "jest|vitest|mocha|tsc|eslint|prettier|biome|rspec|rubocop|phpunit|ctest|gofmt|rustfmt|mkdir|touch",
    "git (?:add|commit|diff|fetch|log|merge|mv|pull|show|status)",
    "(?:uv )?pip3? (?:check|freeze|install|list|show)|(?:uv|poetry|pdm) (?:add|build|install|lock|sync)",
    f"(?:npm|pnpm|yarn|bun) (?:add|build|ci|install|lint|test|run {_NAME})|playwright test",
    "(?:cargo|go|dotnet|swift|mix) (?:bench|build|check|clippy|doc|fmt|format|test|vet)|bundle install",
    f"(?:make|just|rake|mvn|mvnw|gradle|gradlew) {_NAME}",
)
_SAME_JOB = re.compile(f"(?:(?:{_RUNNER}) )*(?:{'|'.join(_EVERYDAY)}) ")
"""The commands that do the same job whatever follows. One that is not known for that may be a shell, a
wrapper or destructive, so it is offered only as it stands."""

_LAUNCHING_FLAGS = {
    "find": r"-(?:exec|ok)(?:dir)?",
    "rg": r"--(?:pre|hostname-bin)(?:=.*)?",
    "sort": r"--co.*",
}
_GIT_LAUNCHERS = {
    *("bisect", "config", "daemon", "difftool", "filter-branch", "for-each-repo", "hook", "instaweb"),
    *("merge-index", "mergetool", "remote-ext", "send-email", "submodule", "submodule--helper"),
}
_GIT_LAUNCHING_OPTIONS = (
    *("--config", "--exec", "--ext-diff", "--open-files-in-pager", "--output", "--receive-pack"),
    *("--template", "--upload-pack"),
)
_GIT_LAUNCHING_LETTERS = {"clone": "cu", "grep": "O", "ls-remote": "u", "rebase": "x"}


def parse_pattern(text: str) -> str:
    """The pattern that a person typed, unless it could never match as they meant it to."""
    pattern = text.strip()
    script = analyse(pattern)
    if not script.understood:
        raise InvalidInput(f"{pattern[:200]!r} is not a plain command. Write one such as 'pytest *'.")
    if any(part.words[part.assignments].source == "*" for part in script.parts):
        raise InvalidInput(
            "A pattern begins with a program, as in 'pytest *'. To allow all, change the guard."
        )
    if len(script.parts) > 1 and any(part.words[-1].source == "*" for part in script.parts):
        raise InvalidInput("Each part of a command is judged alone, so add a pattern for each.")
    return pattern


def allow(patterns: Iterable[str], command: str, is_free: Callable[[Part], bool]) -> bool:
    """Whether the patterns between them cover all that the command does, but for the parts that are free."""
    script = analyse(command)
    if not script.understood:
        return False
    stored = list(patterns)
    if command.strip() in stored and _as_part(command) is None:
        return True
    return not script.outputs and not _uncovered(script.parts, stored, is_free)


def offer(patterns: Iterable[str], command: str, is_free: Callable[[Part], bool]) -> list[str]:
    """The further patterns that would allow the command. There are none where none could be trusted."""
    script = analyse(command)
    if not script.understood:
        return []
    offers = [_generalise(part) for part in _uncovered(script.parts, list(patterns), is_free)]
    if not script.outputs and all(offers):
        return list(dict.fromkeys(filter(None, offers)))
    return [command.strip()] if _as_part(command) is None else []


def _uncovered(parts: Sequence[Part], patterns: list[str], is_free: Callable[[Part], bool]) -> list[Part]:
    return [
        part
        for part in parts
        if not is_free(part) and not any(_covers(pattern, part) for pattern in patterns)
    ]


def _as_part(pattern: str) -> Part | None:
    script = analyse(pattern)
    if script.understood and not script.outputs and len(script.parts) == 1:
        return script.parts[0] if script.parts[0].self_contained else None
    return None


def _covers(pattern: str, part: Part) -> bool:
    model = _as_part(pattern)
    if model is None:
        return False
    if model.words[-1].source != "*":
        return part.self_contained and _same(model.words, part.words)
    stem = model.words[:-1]
    return _same(stem, part.words[: len(stem)]) and len(stem) > part.assignments and not _launches(part)


def _same(left: Sequence[Word], right: Sequence[Word]) -> bool:
    return len(left) == len(right) and all(map(Word.same_as, left, right))


def _generalise(part: Part) -> str | None:
    sources = [word.source for word in part.words]
    program, *arguments = sources[part.assignments :]
    candidates = [] if sources[-1] == "*" else [sources]  # as a pattern, `rm *` would mean far more
    if stem := _SAME_JOB.match(" ".join([posixpath.basename(program), *arguments, ""])):
        candidates.insert(0, [*sources[: part.assignments + stem[0].count(" ")], "*"])
    return next((pattern for pattern in map(" ".join, candidates) if _covers(pattern, part)), None)


def _launches(part: Part) -> bool:
    """Whether the arguments may make the program start some other one, which a `*` was not meant to allow."""
    program, *arguments = part.words[part.assignments :]
    name = posixpath.basename(program.text or program.source)
    if name != "git" and name not in _LAUNCHING_FLAGS:
        return False
    if any(word.text is None and word.may_be_flag for word in arguments):
        return True
    if name == "git":
        return _git_launches(*git_subcommand(arguments))
    return any(re.fullmatch(_LAUNCHING_FLAGS[name], word.text or "", re.DOTALL) for word in arguments)


def _git_launches(subcommand: str | None, arguments: Sequence[Word]) -> bool:
    if subcommand is None or subcommand.startswith("-") or subcommand in _GIT_LAUNCHERS:
        return True
    letters = _GIT_LAUNCHING_LETTERS.get(subcommand, "")
    flags = ((word.text or "").partition("=")[0] for word in arguments if word.may_be_flag)
    return any(
        # Git takes any beginning of a long option that is not ambiguous.
        any(option.startswith(flag) for option in _GIT_LAUNCHING_OPTIONS)
        if flag.startswith("--")
        else any(letter in flag for letter in letters)
        for flag in flags
        if flag != "--"
    )
