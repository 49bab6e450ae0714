"""A Bash command, taken apart into the programs that it starts and the files that it redirects into.

tree-sitter-bash is made for editors: it skips characters that Bash keeps, and sometimes joins two lines into
one command. So its tree is believed only for a small part of the language, and only where the text between
its nodes is what Bash would skip too. Anything else leaves the script not `understood`.
"""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from workyard.policy.words import Word, read_word

if TYPE_CHECKING:
    from tree_sitter import Language, Node

MAX_COMMAND_CHARS = 10_000
MAX_PIPES = 300
"""The parser's time and memory grow with the square of a pipeline's length."""

_NESTED = {"command_substitution", "process_substitution"}
_GROUPS = {"program", "list", "pipeline", "subshell", *_NESTED}
_OPERATORS = {"&&", "||", "|", "|&", ";", "&", "(", ")", "$(", "<("}
_REDIRECTS = {"file_redirect", "herestring_redirect"}
_OUTPUTS = {">", ">>", ">|", "&>", "&>>", ">&"}

_NOT_TEXT = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")
_BETWEEN_WORDS = re.compile(rb"[ \t]+(?:\\\n[ \t]*)*")
_BETWEEN_COMMANDS = re.compile(rb"(?:[ \t]\\\n|[ \t\n])*+")
_DESCRIPTOR = re.compile(rb"[0-9]?[<>]&[0-9-]")
_ASSIGNMENT = re.compile(r"[A-Za-z_][A-Za-z0-9_]*\+?=")


@dataclass(frozen=True)
class Part:
    """One simple command."""

    words: tuple[Word, ...]
    """The program and its arguments, after any assignments."""
    assignments: int
    """How many of `words` are assignments."""
    self_contained: bool
    """Whether its words say it all: no variable, nested command, input or earlier `cd` has a say."""


@dataclass(frozen=True)
class Script:
    understood: bool
    """If not, Bash may well do more than `parts` and `outputs` say."""
    parts: tuple[Part, ...]
    outputs: tuple[str, ...]
    """The files that it redirects into, as they are spelled, joined to any `cd` before them."""


@cache
def _bash() -> "Language":
    import tree_sitter
    import tree_sitter_bash

    return tree_sitter.Language(tree_sitter_bash.language())


@lru_cache(maxsize=512)
def _analyse(source: bytes) -> Script:
    from tree_sitter import Parser

    return _Reading(source).of(Parser(_bash()).parse(source).root_node)


def analyse(command: str) -> Script:
    """Of a command past the limits, only the beginning is read."""
    beginning = "|".join(command[:MAX_COMMAND_CHARS].split("|")[: MAX_PIPES + 1])
    script = _analyse(beginning.encode(errors="replace"))
    if beginning != command or _NOT_TEXT.search(command):
        return replace(script, understood=False)
    return script


@dataclass
class _Reading:
    source: bytes
    understood: bool = True
    parts: list[Part] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    folder: str = ""
    piped: bool = False
    takes_input: bool = False

    def of(self, root: "Node") -> Script:
        top = root.children or [root]
        margins = self.source[: top[0].start_byte], self.source[top[-1].end_byte :]
        self._expect(not root.has_error and all(map(_BETWEEN_COMMANDS.fullmatch, margins)))
        pending = [root]
        while pending:
            pending.extend(reversed(self._visit(pending.pop())))
        self._expect(self.parts)
        # The parser does not tie a redirection to the same command as Bash does, so it counts for all.
        parts = (replace(part, self_contained=False) if self.takes_input else part for part in self.parts)
        return Script(self.understood, tuple(parts), tuple(self.outputs))

    def _expect(self, condition: object) -> None:
        self.understood = self.understood and bool(condition)

    def _visit(self, node: "Node") -> list["Node"]:
        """Take note of a node, and return those inside it that are still to be seen."""
        if node.type == "command":
            return self._command(node)
        if node.type in _REDIRECTS:
            return self._redirect(node)
        if node.type in _GROUPS:
            self._group(node)
        elif node.type == "redirected_statement":
            self._expect_one_line(node)
        elif node.type == "comment":
            before = self.source[: node.start_byte][-1:]
            self._expect(before in b" \t\n" and b"\n" not in self._bytes(node))
        else:
            self._expect(node.type in _OPERATORS)
            self.piped |= node.type in ("|", "|&")
        return node.children

    def _group(self, node: "Node") -> None:
        self._expect(node.type == "program" or not self._bytes(node).startswith((b"((", b"$((")))
        for left, gap, right in self._gaps(node):
            self._expect(_BETWEEN_COMMANDS.fullmatch(gap))
            if left.is_named and right.is_named and right.type != "comment":
                self._expect(b"\n" in gap.replace(b"\\\n", b""))

    def _expect_one_line(self, node: "Node") -> None:
        self._expect(all(_BETWEEN_WORDS.fullmatch(gap) for _, gap, _ in self._gaps(node)))

    def _command(self, node: "Node") -> list["Node"]:
        self._expect_one_line(node)
        words = tuple(self._word(child) for child in node.children if child.type not in _REDIRECTS)
        assignments = next((i for i, word in enumerate(words) if not _ASSIGNMENT.match(word.source)), None)
        self._expect(assignments is not None)
        alone = not (self.piped or self.folder or any(word.computed for word in words))
        self.parts.append(Part(words, assignments or 0, alone))
        if words and words[0].text in ("cd", "pushd"):
            self.folder = posixpath.join(self.folder, _spelling(words[-1]) if words[1:] else "~")
        return [inner for child in node.children for inner in _outermost(child, _NESTED | _REDIRECTS)]

    def _redirect(self, node: "Node") -> list["Node"]:
        if _DESCRIPTOR.fullmatch(self._bytes(node)):
            return []
        children = list(node.children)
        if children and children[0].type == "file_descriptor":
            self._expect(self._bytes(children.pop(0)).isdigit())
        # The parser takes the arguments that follow a redirection for further files.
        self._expect(len(children) == 2 and not any(gap.strip(b" \t") for _, gap, _ in self._gaps(node)))
        if len(children) >= 2:
            self._opens(children[0].type, self._word(children[1]))
        return [inner for child in children for inner in _outermost(child, _NESTED)]

    def _opens(self, operator: str, target: Word) -> None:
        if operator not in _OUTPUTS:
            self.takes_input = True
            # Bash itself connects to /dev/tcp/HOST/PORT.
            is_file = target.text is not None and not target.text.startswith(("/dev/tcp/", "/dev/udp/"))
            self._expect(operator == "<<<" or (operator == "<" and is_file))
        elif target.text != "/dev/null":
            path = _spelling(target)
            self.outputs.append(path if path.startswith("~") else posixpath.join(self.folder, path))

    def _word(self, node: "Node") -> Word:
        outline, position = b"", node.start_byte
        for nested in _outermost(node, _NESTED):
            self._expect(self._bytes(nested).startswith((b"$(", b"<(")))
            outline += self.source[position : nested.start_byte] + b"$_"
            position = nested.end_byte
        outline += self.source[position : node.end_byte]
        source = self._bytes(node).decode(errors="replace")
        word = read_word(source, outline.decode(errors="replace"))
        self._expect(word)
        return word or Word(source, None, computed=True)

    def _bytes(self, node: "Node") -> bytes:
        return self.source[node.start_byte : node.end_byte]

    def _gaps(self, node: "Node") -> Iterator[tuple["Node", bytes, "Node"]]:
        for left, right in pairwise(node.children):
            yield left, self.source[left.end_byte : right.start_byte], right


def _outermost(node: "Node", types: set[str]) -> Iterator["Node"]:
    pending = [node]
    while pending:
        node = pending.pop()
        if node.type in types:
            yield node
        else:
            pending.extend(reversed(node.children))


def _spelling(path: Word) -> str:
    return path.text or re.sub(r"^\$(HOME\b|\{HOME\})", "~", re.sub(r"[\"']", "", path.source))
