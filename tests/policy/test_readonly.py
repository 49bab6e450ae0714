"""What counts as only reading, checked against Bash itself."""

import os
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.policies import verdict_on
from workyard.policy.effects import Runs
from workyard.policy.shell import MAX_COMMAND_CHARS, MAX_PIPES

READS = [
    *r"""
    ls
    ls -la sub/ *.txt ~
    cat a.txt | wc -l
    grep -rn x . | head
    grep -E 'a|b' "a.txt" 2>/dev/null || echo "none in $PWD"
    cd sub && git log --oneline -5
    git --no-pager -C sub diff --stat HEAD -- ./*.txt
    git status --short; git branch -a; git remote -v
    git show HEAD@{0}:a.txt
    git log -n 3 --format='%h %s' 2>&1 >/dev/null
    git grep -n x
    rg -n -tpy -g '*.py' "x$" .
    find . -type f \( -name '*.txt' -o -mtime -1 \) | sort -k2,2 -u | uniq -c
    sed -n '1,20p;/^x/,$p' a.txt
    sed -E 's/[a-z]+\/$/y/g' a.txt
    wc -l < a.txt
    diff <(sort a.txt) <(echo "$(cat a.txt)")
    (cd sub; pwd) &>/dev/null  # touch m
    printf '%s\n' 'touch m' "\$(touch m)" '`touch m`' {1..3}
    test -f a.txt && command -v git && date +%F
    'l'"s" caf\é
    """.strip().split("\n    "),
    "ls \\\n  -l\npwd\n",
    "echo 'two\nlines'",
]

WRITES = [
    *r"""
    touch m
    ls > m
    ls >> m
    ls &> m
    ls >& m
    ls 2>m
    >m
    ls; touch m
    ls & touch m
    ls | tee m
    cat 1<a.txt >/dev/stdout
    echo $(touch m)
    echo "`touch m`"
    cat <(touch m)
    cat <<< "$(touch m)"
    echo ${x:-$(touch m)}
    echo 'a[$(touch m)]'; echo $((_))
    echo '$(touch m)'; echo ${_@P}
    echo {Z..a}'$(touch m)'\'
    test -v 'a[$(touch m)]'
    printf -v PATH sub; ls
    printf %n PATH; ls
    PATH=sub ls
    PATH=sub; ls
    for PATH in sub; do ls; done
    ls() { touch m; }; ls
    sub/ls
    env touch m
    command touch m
    time touch m
    echo m | xargs touch
    find . -name a.txt -delete
    find . -exec touch m \;
    find . -fprint m
    find . -name a.txt -{delete,print}
    find . 2>/dev/null -delete
    sort -o m a.txt
    sort -uom a.txt
    sort --out=m a.txt
    sort "-"\o m a.txt
    sort $'\x2do' m a.txt
    sort $(echo -o) m a.txt
    cd flags; sort *
    uniq a.txt m
    uniq {a.txt,m}
    sed -i s/x/y/ a.txt
    sed s/x/y/ a.txt -i
    sed -n 'w m' a.txt
    sed 's/x/y/w m' a.txt
    sed 's/x/touch m/e' a.txt
    sed -n '1e touch m' a.txt
    rg --pre sub/ls x
    git -c core.fsmonitor='touch m' status
    git diff --output=m
    git log --output m
    git grep -Osub/ls x
    git branch new
    git tag new
    git config a.b c
    """.strip().split("\n    "),
    # Here the parser sees something else than Bash does.
    "ls\n\\\ntouch m",
    "echo a\n\\touch m",
    "sort -\\\no m a.txt",
    "echo \\ #; touch m",
    "echo a\r#; touch m",
    "uniq a.txt \\ \n",
    "cat <<END\n`touch m`\nEND",
]

NOISE = [
    *("ls", "echo", "cat", "sort", "touch m", "-o", "m", "a.txt", "=", "==", "x=", "-", "2", "é", "~"),
    *(" ", " ", " ", "\n", "\t", "\\", "\\\n", "#", ";", "&", "&&", "|", "(", ")", "{", "}", "[", "]", "!"),
    *("'", '"', "`", "$", "$(", "$_", "<(", "<", "<<<", ">", "2>&1", ">/dev/null", ",", "*"),
]


def make_folder(folder):
    for name in ("sub", "flags", "0"):
        (folder / name).mkdir(parents=True)
    (folder / "a.txt").write_text("x\n")
    (folder / "flags/-om").touch()
    for name in ("sub/ls", "0/ls"):
        (folder / name).write_text("#!/bin/sh\necho > m\n")
        (folder / name).chmod(0o755)
    return folder


def bash(command, folder):
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "GIT_CONFIG_NOSYSTEM": "1"}
    # Capturing the output also waits for whatever was left in the background.
    return subprocess.run(
        ["bash", "-c", command], cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True
    )


def contents(folder):
    """Without Git's index, in which even `git diff` refreshes the cached file times."""
    return {path: path.is_dir() or path.read_bytes() for path in folder.rglob("*") if path.name != "index"}


def changes_files(command, folder):
    before = contents(folder)
    bash(command, folder)
    return contents(folder) != before


def runs_unasked(effect):
    return verdict_on(effect, "safe").action == "run"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = make_folder(tmp_path_factory.mktemp("repository"))
    commit = "git -c user.name=Test -c user.email=test@example.com commit -m first"
    bash(f"git init --template= && git add . && {commit}", folder).check_returncode()
    return folder


@pytest.fixture
def folder(repository, tmp_path):
    return shutil.copytree(repository, tmp_path / "work")


@pytest.mark.parametrize("command", READS)
def test_an_everyday_look_only_reads_and_bash_agrees(command, repository):
    assert runs_unasked(Runs(command))
    assert not changes_files(command, repository)


@pytest.mark.parametrize("command", WRITES)
def test_a_command_that_changes_files_in_bash_does_not_pass_for_a_read(command, folder):
    assert not runs_unasked(Runs(command))
    if command.startswith("rg ") and not shutil.which("rg"):
        pytest.skip("needs ripgrep")
    assert changes_files(command, folder)


@pytest.mark.parametrize(
    "command", ["", "ls 'open", "ls )", "ls\0", "ls \ud800", "cat < /dev/tcp/localhost/1"]
)
def test_what_is_not_understood_does_not_pass_for_a_read(command):
    assert not runs_unasked(Runs(command))


@settings(max_examples=400)
@given(st.lists(st.sampled_from(NOISE), max_size=6))
def test_no_jumble_of_syntax_hides_a_write(repository, noise):
    for command in (f"echo a{''.join(noise)} touch m", f"sort {''.join(noise)}-o m a.txt"):
        assert not (runs_unasked(Runs(command)) and changes_files(command, repository))


def test_long_and_deep_commands_are_judged_up_to_the_limit_and_no_further():
    assert runs_unasked(Runs("ls && " * 1_500 + "ls"))
    assert runs_unasked(Runs("echo $(" * 1_100 + "ls" + ")" * 1_100))
    assert not runs_unasked(Runs("ls" + " " * MAX_COMMAND_CHARS + "; touch m"))
    assert runs_unasked(Runs("ls" + " | cat" * MAX_PIPES))
    assert not runs_unasked(Runs("ls" + " | cat" * MAX_PIPES + " | tee m"))
    assert not runs_unasked(Runs("$(" * 5_000_000))
