"""Which commands provably only read: a table of programs, and of the flags that are safe with each.

Every word that could be a flag must be a listed one, even after `--` or as another flag's value. That errs
towards asking, and it needs no copy of each program's argument parser.
"""

import re
from collections.abc import Callable, Sequence

from workyard.policy.shell import Part, Script
from workyard.policy.words import Word

Check = Callable[[Sequence[Word]], bool]


def _long(names: str) -> str:
    return f"--(?:{'|'.join(names.split())})(?:=.*)?"


def _is(word: Word, pattern: str) -> bool:
    return word.text is not None and re.fullmatch(pattern, word.text, re.DOTALL) is not None


def _flags(*safe: str) -> Check:
    """Any operands, and only these flags."""
    pattern = "|".join(safe)
    return lambda words: all(_is(word, pattern) for word in words if word.may_be_flag)


def _exactly(pattern: str) -> Check:
    """Only these arguments, each followed by a space."""
    return lambda words: (
        all(_is(word, r"\S+") for word in words)
        and bool(re.fullmatch(pattern, "".join(f"{word.text} " for word in words)))
    )


_SED_REGEX = r"/(?:[^/\\\[\n]|\\[^\n]|\[\^?+[^/\\\[\]\n]+\])*+/"
_SED_ADDRESS = rf"(?:[0-9]+|\$|{_SED_REGEX})"
_SED_ACTION = rf"(?:[pdq=]|s{_SED_REGEX}(?:[^/\\\n]|\\[^\n])*+/[gIp0-9]*)"
_SED_COMMAND = rf" *(?:{_SED_ADDRESS}(?:,\+?{_SED_ADDRESS})?!?)?{_SED_ACTION}"


def _sed(words: Sequence[Word]) -> bool:
    script = next((word for word in words if not word.may_be_flag), None)
    prints = script is not None and _is(script, rf"{_SED_COMMAND}(?:;{_SED_COMMAND})*+;?")
    return prints and _flags("-[nEr]+")(words)


def _printf(words: Sequence[Word]) -> bool:
    """`-v` and `%n` set variables, PATH for one."""
    return bool(words) and _is(words[0], r"(?!-)(?:[^%]|%[-+ #0-9.]*[sdfxbq%])*+")


_GIT_HISTORY = _flags(
    "--|-[0-9]+",
    "-[abcEFilmMpPqrRstuwz]*(?:[GLnSU].*)?",
    _long("""
        abbrev abbrev-commit after all author before branches cached check color count date decorate
        diff-filter exit-code first-parent follow format full-history graph grep ignore-all-space
        ignore-space-change left-right max-count merge-base merges name-only name-status no-color
        no-ext-diff no-index no-merges no-patch no-renames numstat oneline patch pretty quiet raw relative
        remotes reverse shortstat since skip staged stat summary tags unified until word-diff
    """),
)
_GIT: dict[str, Check] = {
    **dict.fromkeys(("diff", "log", "rev-list", "shortlog", "show"), _GIT_HISTORY),
    "blame": _flags("--", "-[elstw]*(?:L.*)?", _long("date line-porcelain porcelain")),
    "branch": _exactly(r"(?:(?:-[arv]+|--all|--list|--remotes|--show-current) )*"),
    "cat-file": _flags("-[epst]"),
    "config": _exactly(r"(?:-l|--list|--get [\w.]+) "),
    "describe": _flags(_long("abbrev always long tags")),
    "grep": _flags("--", "-[cEFhHiIlLnoPvw]*(?:[ABCe].*)?", _long("cached count line-number untracked")),
    "ls-files": _flags("--", "-[cdimostuz]+", _long("cached deleted exclude-standard modified others")),
    "ls-tree": _flags("--", "-[dlrtz]+", _long("full-tree name-only")),
    "merge-base": _flags(_long("all is-ancestor")),
    "remote": _exactly(r"(?:-v |get-url \w+ )?"),
    "rev-parse": _flags(_long("abbrev-ref git-dir is-inside-work-tree short show-toplevel verify")),
    "stash": _exactly("list "),
    "status": _flags("--", "-[bsvz]*(?:u.*)?", _long("branch ignored porcelain short untracked-files")),
    "tag": _exactly("(?:-l |--list )?"),
}


def git_subcommand(words: Sequence[Word]) -> tuple[str | None, Sequence[Word]]:
    """What follows the harmless options to Git itself, and its arguments."""
    rest = iter(words)
    for word in rest:
        if word.text == "-C":
            if next(rest, word).text is None:
                break
        elif word.text not in ("--no-pager", "--no-optional-locks", "-P"):
            return word.text, tuple(rest)
    return None, ()


def _git(words: Sequence[Word]) -> bool:
    name, arguments = git_subcommand(words)
    return name in _GIT and _GIT[name](arguments)


_WITH_ANY_ARGUMENTS = """
    basename cat cd cmp column comm cut df diff dirname du echo egrep expand false fgrep fold grep head id jq
    ls md5sum nl nproc od paste printenv pwd readlink realpath rev seq sha1sum sha256sum sleep stat tac tail
    tr true type uname wc which whoami
"""
_PROGRAMS: dict[str, Check] = {
    **dict.fromkeys(_WITH_ANY_ARGUMENTS.split(), lambda _: True),
    "command": _exactly(r"-[vV] (?:\w\S* )+"),
    "date": _exactly(r"(?:-u )?(?:\+\S+ |-[IR] )?"),
    "file": _flags("-[bihL]+", _long("brief mime mime-type")),
    "find": _flags(
        r"-[HLPao]|-[0-9]+[a-zA-Z]?|-i?(?:name|path|regex|wholename)|-[acm](?:min|time)|-(?:max|min)depth",
        "-(?:and|depth|empty|executable|ls|newer|not|or|perm|print|print0|printf|prune|quit|size|type|xdev)",
    ),
    "git": _git,
    "printf": _printf,
    "rg": _flags(
        "--",
        "-[0abcFhHiIlLnNoPqsSuUvwx]*(?:[ABCdegmMrtT].*)?",
        _long("""
            after-context before-context case-sensitive color column context count count-matches files
            files-with-matches files-without-match fixed-strings follow glob heading hidden iglob ignore-case
            invert-match json line-number max-columns max-count max-depth multiline no-filename no-heading
            no-ignore no-messages only-matching regexp smart-case sort stats type type-not word-regexp
        """),
    ),
    "sed": _sed,
    "sort": _flags("-[bcdfghMnrsuVz]*(?:[kt].*)?", _long("key numeric-sort reverse unique version-sort")),
    "test": _flags("-[defLnrswxz]|-[ao]|-(?:eq|ge|gt|le|lt|ne|nt|ot)"),
    "tree": _flags("-[adfFhiILPs]+", _long("dirsfirst gitignore noreport prune")),
    "uniq": _exactly(r"(?:-[cdiu]+ )*(?:[^-\s]\S* )?"),  # a second file is its output
}


def asks_only_to_read(part: Part) -> bool:
    """A path as the program, or an assignment before it, is in no table: either could run anything."""
    program, *arguments = part.words
    return program.text in _PROGRAMS and _PROGRAMS[program.text](arguments)


def can_only_read(part: Part) -> bool:
    """Even `git status` starts the monitors and filters in its configuration, which an agent can write."""
    return asks_only_to_read(part) and part.words[0].text != "git"


def script_only_reads(script: Script, reads: Callable[[Part], bool]) -> bool:
    return script.understood and not script.outputs and all(map(reads, script.parts))
