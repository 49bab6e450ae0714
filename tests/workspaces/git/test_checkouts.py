import asyncio
import socket

import pytest

from tests.support.folders import fill
from tests.support.githost import TOKEN, Bare, git
from workyard.errors import InvalidInput, NotFound
from workyard.values.terms import GitTerms
from workyard.words import SERVER
from workyard.workspaces.checkouts import check_out, check_terms, is_repository, terms_in_folder
from workyard.workspaces.git.tokens import NewGitToken, list_git_tokens, remove_git_token, store_git_token


@pytest.fixture
def checkout(office):
    async def make(remote, name="fix", by=office.operator, **terms):
        (target := office.settings.home / "work/runs" / name).mkdir(parents=True, exist_ok=True)
        return target, await check_out(
            office, by, SERVER, GitTerms(remote=remote, **terms), str(target), name
        )

    return make


def leftovers(office):
    return list(office.settings.home.glob("work/git/*")) + list(office.settings.home.glob("work/runs/*/*"))


@pytest.mark.parametrize(
    ("typed", "remote"),
    [
        (" https://GitHub.com:443/acme/lib.git/\n", "https://github.com/acme/lib.git"),
        ("https://ghp_secret@github.com/acme/lib", "https://github.com/acme/lib"),
        ("git@github.com:acme/lib.git", "git@github.com:acme/lib.git"),
        ("ssh://git@example.com:2222/lib", "ssh://git@example.com:2222/lib"),
        ("file:///usr/../usr", "/usr"),
        ("", None),
    ],
)
def test_a_remote_has_one_spelling(typed, remote):
    assert check_terms(GitTerms(remote=typed), operator=True).remote == remote


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("https://me:hunter2@github.com/a/b", "store it in Settings"),
        ("ssh://me:hunter2@example.com/a", "repository's URL"),
        ("https://example.com/a?token=hunter2", "repository's URL"),
        ("ssh://-oProxyCommand=x/a", "repository's URL"),
        ("ext::true", "repository's URL"),
        ("--upload-pack=true", "repository's URL"),
        ("git://example.com/a", "repository's URL"),
        ("../lib", "whole path"),
        ("/no/such/folder", "no repository at"),
    ],
)
def test_a_bad_remote_is_refused_without_repeating_a_secret(typed, cause):
    with pytest.raises(InvalidInput, match=cause) as refusal:
        check_terms(GitTerms(remote=typed), operator=True)
    assert "hunter2" not in str(refusal.value)


def test_the_operators_repository_may_be_under_their_home_folder(bare, monkeypatch):
    monkeypatch.setenv("HOME", str(bare.path.parent))
    assert check_terms(GitTerms(remote=f"~/{bare.path.name}"), operator=True).remote == str(
        bare.path.resolve()
    )


def test_a_member_has_no_local_path_ssh_or_private_address():
    for remote in (
        "/usr",
        "/missing",
        "file:///usr",
        "git@github.com:a/b",
        "http://localhost/a",
        "http://0x7f.1/a",
    ):
        with pytest.raises(InvalidInput, match="nly the operator"):
            check_terms(GitTerms(remote=remote), operator=False)


def test_a_branch_is_named_as_git_allows():
    assert check_terms(GitTerms(branch=" fix/über-1 "), operator=False).branch == "fix/über-1"
    for name in (
        "-f",
        "+main",
        "a..b",
        "a b",
        "a:b",
        "a/",
        "a.lock",
        "a/.b",
        "HEAD",
        "refs/tags/v1",
        "a\nb",
        "a@{1}",
    ):
        with pytest.raises(InvalidInput, match="name of a branch"):
            check_terms(GitTerms(base=name), operator=True)


async def test_ten_checkouts_at_once_all_succeed_and_share_no_file_with_their_source(checkout, bare):
    made = await asyncio.gather(*(checkout(bare.url, f"fix-{number}") for number in range(10)))
    for number, (target, terms) in enumerate(made):
        assert (terms.base, terms.branch) == ("main", None)
        assert git(target, "status", "--short", "--branch") == f"## workyard/fix-{number}"
        assert (target / "README.md").read_text() == "Hello\n"
        assert {file.stat().st_nlink for file in target.rglob("*") if file.is_file()} == {1}


async def test_a_checkout_is_on_an_existing_branch_or_a_new_one_from_the_base(checkout, bare):
    develop, taken = bare.commit("develop", "d", "d"), bare.commit("workyard/taken", "t", "t")
    for name, terms, branch, commit in [
        ("old", {"branch": "workyard/taken"}, "workyard/taken", taken),
        ("new", {"branch": "mine", "base": "develop"}, "mine", develop),
        ("taken", {}, "workyard/taken-2", bare.branches["main"]),
    ]:
        target, _ = await checkout(bare.url, name, **terms)
        assert git(target, "rev-parse", "HEAD", "--abbrev-ref", "HEAD").split() == [commit, branch]


async def test_an_empty_repository_and_a_working_one_can_be_checked_out(checkout, bare, tmp_path):
    target, terms = await checkout(Bare(tmp_path / "empty.git", empty=True).url, "first")
    assert (git(target, "branch", "--show-current"), terms.base) == ("workyard/first", "main")
    git(tmp_path, "clone", bare.url, "mine")
    target, _ = await checkout(str(tmp_path / "mine"))
    assert (target / "README.md").exists()


async def test_a_checkout_that_fails_or_is_cancelled_leaves_nothing(office, checkout, bare):
    with pytest.raises(InvalidInput, match=r"no branch trunk.*main"):
        await checkout(bare.url, base="trunk")
    with pytest.raises(InvalidInput, match="because the repository has main"):
        await checkout(bare.url, branch="main/next")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.setblocking(False)
        cloning = asyncio.create_task(checkout(f"http://127.0.0.1:{silent.getsockname()[1]}/lib.git"))
        with (await asyncio.get_running_loop().sock_accept(silent))[0]:
            cloning.cancel()
            await asyncio.wait([cloning])
    assert cloning.cancelled()
    assert leftovers(office) == []


async def test_a_member_clones_with_their_own_token_and_never_the_machines(
    office, checkout, host, monkeypatch
):
    monkeypatch.setattr("workyard.policy.hosts.is_public", lambda address: address == "127.0.0.1")
    stored = f"http://me:{TOKEN}@127.0.0.1:{host.server_port}\n"
    fill(office.user_home, {".git-credentials": stored, ".gitconfig": "[credential]\nhelper = store\n"})
    await store_git_token(office, office.colleague, NewGitToken(host=host.origin, token=TOKEN))
    await store_git_token(office, office.member, NewGitToken(host="127.0.0.1", token=TOKEN))
    for by, sign_in, remedy in (
        (office.member, True, "Store a token"),
        (office.operator, False, "my Git sign-in"),
    ):
        with pytest.raises(InvalidInput, match=remedy):
            await checkout(host.url, by=by, sign_in=sign_in)
    assert host.secrets == {""}

    await checkout(host.url, "theirs", by=office.colleague, sign_in=True)
    await checkout(host.url, "operators", sign_in=True)
    assert TOKEN.encode() not in office.stored_bytes()


async def test_a_token_is_its_persons_alone_and_is_never_returned(office):
    await store_git_token(office, office.member, NewGitToken(host="GitHub.com", token="old"))
    token = await store_git_token(
        office, office.member, NewGitToken(host="git@github.com:a/b", token=f"{TOKEN}\n")
    )
    assert await list_git_tokens(office, office.member) == [token]
    assert (token.origin, TOKEN in token.model_dump_json()) == ("https://github.com", False)
    assert await list_git_tokens(office, office.operator) == []
    with pytest.raises(NotFound):
        await remove_git_token(office, office.operator, token.id)
    for wrong in {"host": "", "token": "t"}, {"host": "a.example", "token": "t\nhost=b.example"}:
        with pytest.raises(InvalidInput):
            await store_git_token(office, office.member, NewGitToken(**wrong))
    await remove_git_token(office, office.member, token.id)
    assert (await office.trail())[-2:] == [
        (f"git_token.{did}", token.origin) for did in ("stored", "removed")
    ]


async def test_a_persons_folder_is_read_and_never_changed(office, bare, tmp_path):
    async def terms(**given):
        return await terms_in_folder(office, office.operator, SERVER, str(folder), GitTerms(**given))

    (folder := tmp_path / "mine").mkdir()
    assert (await terms(), await is_repository(office, SERVER, str(folder))) == (GitTerms(), False)
    with pytest.raises(InvalidInput, match="not a Git repository"):
        await terms(branch="main")
    git(folder, "clone", bare.url, ".")
    assert await terms(branch="main") == GitTerms(remote=bare.url, branch="main", base="main")
    with pytest.raises(InvalidInput, match="is on main"):
        await terms(branch="other")
    for url, recorded in [
        ("https://me:hunter2@example.com/a/b", "https://example.com/a/b"),
        ("../origin.git", bare.url),
        (".git", None),
        ("ext::true", None),
    ]:
        git(folder, "config", "remote.origin.url", url)
        assert (await terms()).remote == recorded
