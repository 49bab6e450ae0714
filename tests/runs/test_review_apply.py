import os
import pty
import subprocess
from contextlib import suppress
from pathlib import Path

from tests.support.reviews import LINES, cli, fill, reject, state, worked
from tests.support.works import git, repository
from tests.support.yard import WORKYARD
from workyard.runs.deleting import delete_run
from workyard.runs.reviewing.work import download_patch

BEFORE = {
    "a.txt": LINES,
    "dos": b"a\r\nb\r\n",
    "x.bin": b"\0\1\n",
    "go ne": b"",
    "run it": b"ls",
    "turns": b"1\n",
}
EVERY_KIND = r"""sed -i 's/line 2$/two/' a.txt; printf 'caf\xe9' >> dos
    printf "$(printf '\\x%02x' {0..255})" >> x.bin
    rm 'go ne' turns; chmod +x 'run it'; ln -s a.txt turns; mkdir new; touch new/empty
    printf '\0' > new/y.bin
    echo 1 | tee $'caf\xe9' 'é "q" \b' $'line\nbreak' ./-dash"""


async def test_git_patch_and_apply_all_give_the_same_folder_as_the_run_left(works, tmp_path):
    run = await worked(works, EVERY_KIND, BEFORE)
    done = state(works.yard.root)
    for program, text in ((["git", "apply"], False), (["patch", "-p1", "--batch"], True)):
        copy, patch = (
            fill(tmp_path / program[0], BEFORE),
            await works(download_patch, run.id, binary_as_text=text),
        )
        subprocess.run(program, cwd=copy, input=patch.content, check=True)
        assert state(copy) == done

    copy = fill(tmp_path / "copy", BEFORE)
    assert "Applied 12 files" in (await cli(works, "apply", run.id, "-C", copy)).out
    assert "already there" in (await cli(works, "apply", run.id, "-C", copy)).out
    assert state(copy) == done
    said = (await cli(works, "apply", run.id, "-C", fill(works.yard.root, {"a.txt": LINES}))).out
    assert ("the run worked in" in said, "a.txt has changed since" in said) == (True, True)
    assert (works.yard.root / "a.txt").read_bytes() == LINES


async def test_apply_keeps_local_edits_in_a_subfolder_leaves_git_alone_and_names_what_it_cannot_bring(
    works, tmp_path
):
    command = "sed -i 's/line 2$/two/' a.txt; touch Makefile; truncate -s 21M big"
    run = await worked(works, command, {"a.txt": LINES})
    top = repository(
        tmp_path / "top", {"sub/a.txt": LINES.decode(), ".gitattributes": "* filter=x merge=x\n"}
    )
    for setting in ("core.fsmonitor", "filter.x.clean", "filter.x.smudge", "merge.x.driver"):
        git(top, "config", setting, f"touch {tmp_path / 'ran'}")
    (top / "sub/a.txt").write_bytes(LINES + b"mine\n")
    index = (top / ".git/index").read_bytes()

    applied = await cli(works, "apply", run.id, "-C", top / "sub")
    assert (top / "sub/a.txt").read_bytes() == LINES.replace(b"line 2\n", b"two\n") + b"mine\n"
    assert ((top / ".git/index").read_bytes(), (tmp_path / "ran").exists()) == (index, False)
    for said in ("May run later: Makefile", "No flag is no guarantee", "Left out: big (over 20 MB)"):
        assert said in applied.out

    other = fill(tmp_path / "other", {"a.txt": LINES.replace(b"line 2\n", b"deux\n")})
    refused = await cli(works, "apply", run.id, "-C", other, "--json")
    assert (refused.code, [one["path"] for one in refused.json["conflicts"]]) == (1, ["a.txt"])
    assert ("a.txt: It has changes here" in refused.err, list(state(other))) == (True, ["a.txt"])


async def test_a_follow_up_brings_the_whole_line_of_work_whether_or_not_the_first_was_applied(
    works, tmp_path, monkeypatch
):
    origin = repository(tmp_path / "origin", {"a.txt": LINES.decode(), "sub/keep": ""})
    command = "sed -i 's/line 2$/two/; s/line 15/bad/' a.txt; touch first junk for-now"
    first = await worked(works, command, repository=str(origin))
    early = fill(tmp_path / "early", {"a.txt": LINES + b"mine\n", "sub/keep": b""})
    await cli(works, "apply", first.id, "-C", early)
    await reject(works, first, "a.txt", 1)
    second = await worked(works, "sed -i s/two/2/ a.txt; rm for-now; touch second", continues=first.id)
    await reject(works, first, "junk")

    monkeypatch.chdir(origin / "sub")
    assert (await cli(works, "apply", second.id)).code == 0
    assert (await cli(works, "apply", second.id, "-C", early)).code == 0
    wanted = LINES.replace(b"line 2\n", b"2\n")
    assert sorted(state(origin)) == ["a.txt", "first", "second", "sub", "sub/keep"]
    assert state(origin) == state(Path(second.folder))
    assert state(early) == state(origin) | {"a.txt": (wanted + b"mine\n", False)}

    own, whole = [(await cli(works, "diff", second.id, "--json", *flags)).json for flags in ([], ["--all"])]
    assert [file["path"] for file in own["files"]] == ["for-now", "a.txt", "second"]
    assert [file["path"] for file in whole["files"]] == ["a.txt", "first", "second"]
    await works(delete_run, first.id)
    assert "an earlier run (it was deleted)" in (await cli(works, "diff", second.id, "--all")).err


def on_a_terminal(yard, *arguments):
    ours, theirs = pty.openpty()
    shown = b""
    with subprocess.Popen([*WORKYARD, *arguments], env=yard.environ, stdout=theirs, stderr=theirs):
        os.close(theirs)
        with open(ours, "rb", buffering=0) as terminal, suppress(OSError):
            while more := terminal.read(4096):
                shown += more
    return shown


async def test_diff_is_exact_in_a_pipe_and_inert_on_a_terminal_and_shows_secrets_only_if_asked(works):
    run = await worked(works, r"printf '\e]0;title\a\n' > $'\e]2;name'; echo KEY=sesame > .env")
    assert "+\x1b]0;title\a\n" in (await cli(works, "diff", run.id)).out
    assert "+KEY=sesame" in (await cli(works, "diff", run.id, "--secrets")).out
    shown = on_a_terminal(works.yard, "runs", "diff", run.id)
    assert rb"+\x1b]0;title\x07" in shown
    assert b".env (secret file: add --secrets)" in shown
    assert not any(raw in shown for raw in (b"\x1b]", b"\a", b"sesame"))
