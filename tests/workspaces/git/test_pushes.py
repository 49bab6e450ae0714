import pytest
from sqlalchemy import insert

from tests.support.folders import bytes_under
from tests.support.githost import TOKEN, git
from tests.support.gitwork import commits, outcomes, shell
from tests.support.scripted import call
from workyard.app import open_app
from workyard.errors import InvalidInput
from workyard.instance.tables import providers
from workyard.projects.roles import founding_project
from workyard.projects.tables import members, people
from workyard.store.schema import now

PUSH, FORCE, FETCH = call("git_push"), call("git_push", force=True), call("git_fetch")


async def test_only_the_helper_has_the_token_and_a_push_in_the_shell_points_to_it(work, host):
    await work.sign_in(host)
    await work.start(host.url, sign_in=True, access={"hosts": (f"127.0.0.1:{host.server_port}",)})
    search = shell("cat /proc/*/environ /proc/*/cmdline | grep -ac 'sesame[0]'")
    _, failed, pushed, searched = await work.does(commits("a"), shell("git push origin HEAD"), PUSH, search)
    assert failed.text.endswith("To reach the remote, use: git_fetch, git_push.]")
    head = work.git("rev-parse", "HEAD")
    assert pushed.text == f"Pushed workyard/fix at {head[:7]} to {host.url}."
    assert host.bare.branches["workyard/fix"] == work.git("rev-parse", "origin/workyard/fix") == head
    assert searched.text.splitlines()[-2] == "0"
    assert TOKEN.encode() not in bytes_under(work.runtime.settings.home)


async def test_push_keeps_to_branches_that_the_conversation_made(work, bare):
    bare.commit("theirs", "t", "t")
    await work.start(bare.url)
    before = bare.branches
    results = await work.does(
        shell("git switch -q theirs && git commit -q --allow-empty -m More && git branch mine"),
        PUSH,
        call("git_push", branch="main"),
        call("git_push", branch="mine:main"),
        call("git_push", branch="mine"),
    )
    assert outcomes(results) == ["ok", "refused", "refused", "error", "ok"]
    assert results[1].refusals[0].needs.git == "full"
    assert bare.branches == before | {"mine": work.git("rev-parse", "HEAD")}


async def test_force_replaces_its_own_commits_and_never_someone_elses(work, bare):
    await work.start(bare.url)
    results = await work.does(commits("a"), PUSH, shell("git commit -q --amend -m Again"), PUSH, FORCE)
    assert outcomes(results) == ["ok", "ok", "ok", "error", "ok"]
    assert results[-1].text.endswith("by force.")

    theirs = bare.commit("workyard/fix", "t", "t")
    results = await work.does(
        commits("b"), FORCE, FETCH, FORCE, shell("git rebase origin/workyard/fix"), PUSH
    )
    assert outcomes(results) == ["ok", "error", "ok", "error", "ok", "ok"]
    assert results[2].text == f"Fetched origin/workyard/fix at {theirs[:7]}."
    assert git(bare.path, "rev-parse", "workyard/fix^") == theirs


async def test_after_a_restart_uncommitted_work_is_kept_and_its_branch_is_still_its_own(work, bare, yard):
    await work.start(bare.url)
    await work.does(commits("a"), PUSH, shell("echo b > b"))
    await work.runtime.close()
    async with open_app(work.runtime.settings, yard.environ) as (work.runtime, _):
        assert outcomes(await work.does(call("git_commit", message="Add b"), PUSH)) == ["ok", "ok"]
    assert git(bare.path, "show", "workyard/fix:b") == "b"


async def test_a_members_turn_has_neither_the_operators_login_nor_their_local_remote(work, bare, host):
    def add_member(db):
        db.execute(insert(people).values(id="member", name="Member", operator=False, created_at=now()))
        db.execute(insert(members).values(project=founding_project(db), person="member", role="admin"))
        model = {"kind": "compatible", "url": work.model.url, "models": ["scripted"]}
        db.execute(insert(providers).values(id="provider", created_at=now(), **model))

    await work.runtime.database.write(add_member)
    await work.sign_in(host)
    for remote in bare.url, host.url:
        await work.start(remote, sign_in=True)
        host.secrets.clear()
        [result] = await work.does(FETCH, by="member")
        assert "nly the operator can use" in result.text
    assert host.secrets == set()


async def test_full_asks_about_another_branch_and_shows_where_it_goes(work, bare):
    await work.start(bare.url, "full")
    await work.does(shell("git switch -q main"), commits("a"), PUSH)
    head = work.git("rev-parse", "HEAD")
    assert await work.facts() == {"Remote": bare.url, "Commit": head, "Brings": f"{head[:7]} Add a"}
    await work.answers()
    assert bare.branches["main"] == head
    await work.does(commits("b"), PUSH)
    assert (await work.decision()).verdict.rule == "push-other"


async def test_a_shallow_linked_worktree_pushes_and_fetches(work, bare, tmp_path):
    bare.commit("old", "o", "o")
    bare.commit("main", "b", "b")
    git(tmp_path, "clone", "--depth=1", f"file://{bare.url}", "shallow")
    git(tmp_path / "shallow", "worktree", "add", "-b", "side", "../side")
    await work.start(folder=tmp_path / "side")
    results = await work.does(shell("echo a > a"), call("git_commit", message="Add a"), PUSH, FETCH)
    assert outcomes(results) == ["ok"] * 4
    assert bare.branches["side"] == work.git("rev-parse", "HEAD")
    assert work.git("log", "--format=%s", "origin/old").splitlines() == ["Add o", "Add README.md"]


async def test_an_ssh_remote_is_reached_only_with_the_operators_sign_in(work, bare, yard):
    (ssh := yard.folder / "ssh").write_text(
        '#!/bin/sh\nfor last; do :; done\nexec sh -c "git ${last#git-}"\n'
    )
    ssh.chmod(0o755)
    git(yard.user, "config", "--file", ".gitconfig", "core.sshCommand", str(ssh))
    with pytest.raises(InvalidInput, match="SSH keys"):
        await work.start(f"git@git.example:{bare.url}")
    await work.start(f"git@git.example:{bare.url}", sign_in=True)
    await work.does(commits("a"), PUSH)
    assert bare.branches["workyard/fix"] == work.git("rev-parse", "HEAD")


async def test_a_local_remotes_own_hook_can_decline_but_runs_in_a_sandbox(work, bare, tmp_path):
    (hook := bare.path / "hooks/pre-receive").write_text(
        f"#!/bin/sh\ntouch {tmp_path}/out\necho Frozen\nexit 1\n"
    )
    hook.chmod(0o755)
    await work.start(bare.url)
    _, declined = await work.does(commits("a"), PUSH)
    assert (declined.outcome, declined.details, "Frozen" in declined.text) == ("error", None, True)
    assert not (tmp_path / "out").exists()
