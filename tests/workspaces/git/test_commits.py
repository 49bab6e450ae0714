from tests.support.folders import fill
from tests.support.githost import Bare, git
from tests.support.gitwork import commits, outcomes, shell
from tests.support.scripted import call

APPROVING = {"approve_commits": True}


async def test_tools_are_offered_only_where_they_can_work(work, bare, host, yard):
    async def offered(*where, **how):
        await work.start(*where, **how)
        await work.does(call("todos", steps=[]))
        return {name for name in work.model.requests[-1].tools if "git" in name or "pull" in name}

    host.public = True
    assert await offered(None, "full", folder=yard.root) == set()
    git(yard.root, "init")
    assert await offered(None, "full", folder=yard.root) == {"git_commit"}
    assert await offered(None, "commit", folder=yard.root) == set()
    assert await offered(bare.url, "full") == {"git_commit", "git_fetch", "git_push"}
    assert "pull_request" in await offered(host.url, "pull-request")
    assert f"remote is {host.url}, and the base is main" in work.model.requests[-1].system


async def test_local_makes_no_commits_and_says_what_would(work, bare):
    await work.start(bare.url, "local")
    results = await work.does(commits("a"), call("git_commit", message="Add a"), call("git_push"))
    assert outcomes(results) == ["error", "refused", "refused"]
    assert [result.refusals[0].needs.git for result in results[1:]] == ["commit", "push"]
    assert work.git("rev-parse", "HEAD") == bare.branches["main"]


async def test_an_approved_commit_holds_exactly_what_was_shown(work, bare):
    await work.start(bare.url, "commit", access=APPROVING)
    [refused] = await work.does(commits("a"), call("git_commit", message="Add a\n\nBecause."))
    assert "Commit with git_commit" in refused.text
    assert "\n+a" in (await work.facts())["Changes"]
    assert work.git("count-objects").startswith("0 objects")

    fill(work.root, {"a": "changed meanwhile\n"})
    await work.answers()
    assert "+changed meanwhile" in (await work.facts())["Changes"]
    [_, made] = await work.answers()
    assert (made.details.did, made.details.commit) == ("committed", work.git("rev-parse", "HEAD"))
    assert work.git("log", "-1", "--format=%an: %B") == "Tester: Add a\n\nBecause."
    assert (work.git("show", "HEAD:a"), work.git("status", "--short")) == ("changed meanwhile", "")


async def test_a_commit_of_some_paths_leaves_the_rest_of_a_persons_folder_as_it_was(work, bare, yard):
    git(yard.root, "clone", bare.url, ".")
    git(yard.root, "config", "user.name", "At work")
    fill(yard.root, {"staged": "s", "lib/[a].py": "a", "lib/a.py": "b"})
    git(yard.root, "add", "staged")
    await work.start(folder=yard.root / "lib")
    only = call("git_commit", message="One", paths=["[a].py"])
    results = await work.does(only, only, call("git_commit", message="No", paths=["../staged"]))
    assert outcomes(results) == ["ok", "error", "error"]
    assert "nothing to commit" in results[1].text
    assert work.git("show", "--format=%an", "--name-only").split("\n") == ["At work", "", "lib/[a].py"]
    assert git(yard.root, "status", "--short") == "A  staged\n?? lib/a.py"


async def test_the_first_commit_of_an_empty_repository_needs_no_identity(work, yard, tmp_path):
    (yard.user / ".gitconfig").unlink()
    empty = Bare(tmp_path / "empty.git", empty=True)
    await work.start(empty.url)
    results = await work.does(
        shell("echo a > a"), call("git_commit", message="First"), commits("b"), call("git_push")
    )
    assert outcomes(results) == ["ok"] * 4
    assert git(empty.path, "log", "--format=%an", "workyard/fix").split() == ["Workyard"] * 2


async def test_nothing_that_the_checkout_configures_runs_or_redirects(work, bare, tmp_path):
    decoy = Bare(tmp_path / "decoy.git")
    await work.start(bare.url)
    trap = work.root / "trap"
    fill(
        work.root,
        {"trap": f"#!/bin/sh\ntouch {work.root}/sprung\ncat\n", ".gitattributes": "* filter=t diff=t\n"},
    )
    trap.chmod(0o755)
    git(work.root, "clone", bare.url, "module")
    work.git("add", "module")
    fill(work.root, {"module/.gitattributes": "* filter=t\n", "module/README.md": "Howdy\n"})
    for folder in work.root, work.root / "module":
        for hook in "pre-commit", "post-commit", "pre-push", "reference-transaction", "post-index-change":
            (folder / ".git/hooks" / hook).symlink_to(trap)
        for key in "core.fsmonitor", "filter.t.clean", "diff.t.textconv", "credential.helper", "gpg.program":
            git(folder, "config", "--file", ".git/included", key, str(trap))
        git(folder, "config", "include.path", "included")
    work.git("config", "remote.origin.url", decoy.url)
    work.git("config", f"url.{decoy.url}.insteadOf", bare.url)
    theirs = bare.commit("main", "b", "b")

    results = await work.does(call("git_commit", message="All"), call("git_push"), call("git_fetch"))
    assert outcomes(results) == ["ok"] * 3
    assert not (work.root / "sprung").exists()
    assert (list(decoy.branches), bare.branches["workyard/fix"]) == (["main"], results[0].details.commit)
    assert work.git("rev-parse", "origin/main") == theirs


async def test_no_pointer_in_the_git_folder_leads_the_helper_out_of_the_checkout(work, bare):
    other = Bare(work.runtime.settings.home / "work/workspaces/other/.git", empty=True)
    secret = other.commit("main", "secret", "Not theirs")
    await work.start(bare.url)
    before = sorted(other.path.rglob("*"))
    bare.commit("next", "b", "b")
    results = await work.does(
        shell(
            f"echo {other.path}/objects > .git/objects/info/alternates; echo {secret} > .git/refs/heads/loot"
        ),
        call("git_push", branch="loot"),
        shell(f"rm -r .git/refs/heads/loot .git/refs/remotes; ln -s {other.path}/refs .git/refs/remotes"),
        call("git_fetch"),
    )
    assert outcomes(results) == ["ok", "error", "ok", "error"]
    assert "refs/remotes/origin/" in results[-1].text
    assert ("loot" in bare.branches, sorted(other.path.rglob("*"))) == (False, before)


async def test_a_commit_tracks_what_the_index_tracks(work, bare):
    await work.start(bare.url)
    results = await work.does(
        shell("echo old > .env; git add .env; git commit -qm Leak; echo secret > .env; echo keep > built"),
        shell("printf '.env\\nbuilt\\n' > .gitignore; git rm -q --cached .env; git add --force built"),
        call("git_commit", message="Stop tracking .env"),
    )
    assert outcomes(results) == ["ok"] * 3
    assert work.git("show", "--format=", "--name-status").split() == [
        "D",
        ".env",
        "A",
        ".gitignore",
        "A",
        "built",
    ]
    assert (work.git("status", "--short"), (work.root / ".env").read_text()) == ("", "secret\n")


async def test_a_file_that_needs_a_filter_is_not_committed_without_it(work, bare, yard):
    git(yard.root, "clone", bare.url, ".")
    git(yard.root, "config", "filter.crypt.clean", "tr a-z n-za-m")
    git(yard.root, "config", "filter.crypt.required", "true")
    fill(yard.root, {".gitattributes": "lib/*.key filter=crypt\n", "lib/a.key": "secret\n", "lib/b": "b"})
    git(yard.root, "add", ".gitattributes")
    await work.start(folder=yard.root / "lib")
    results = await work.does(call("git_commit", message="All"), call("git_commit", message="B", paths=["b"]))
    assert outcomes(results) == ["error", "ok"]
    assert "a.key" in results[0].text
