import pytest

from workyard.computer import survey

COMMIT = "echo new > file && git add -A && git commit -qm work"
NAME = 'Zoë "Z" \\ O\'Neil'
bubblewrap_only = pytest.mark.parametrize("backend", ["bubblewrap"], indirect=True)


@pytest.fixture(autouse=True)
def repository(machine):
    machine.git("config", "--global", "user.name", NAME)
    machine.git("config", "--global", "user.email", "zoe@example.com")
    machine.git("-c", "init.defaultBranch=main", "init", "-q")
    for path in ("README", "app/main.py", "lib/util.py"):
        machine.write(f"project/{path}")
    machine.write("project/.gitignore", ".env\n")
    machine.git("add", "-A")
    machine.git("commit", "-qm", "start")


def last_commit(machine, revision="HEAD"):
    return machine.git("show", "--name-status", "--format=%an <%ae>", revision).split("\n\n")


@pytest.mark.parametrize("outside", ["none", "read"])
async def test_a_commit_carries_the_persons_identity_and_ignores(machine, outside):
    machine.git("config", "--global", "commit.gpgsign", "true")
    machine.write(".config/git/ignore", "*.swp")
    machine.write("project/notes.swp")
    await machine.open(outside=outside)
    await machine.output(COMMIT)
    assert last_commit(machine) == [f"{NAME} <zoe@example.com>", "A\tfile"]


async def test_a_commit_passes_through_the_persons_git_lfs(machine):
    machine.git("config", "--global", "filter.lfs.clean", "echo pointer to %f")
    machine.write("project/.gitattributes", "file filter=lfs\n")
    await machine.output(COMMIT)
    assert machine.git("show", "HEAD:file") == "pointer to file"


async def test_ignores_are_found_where_xdg_config_home_puts_them(machine):
    machine.environ["XDG_CONFIG_HOME"] = str(machine.write("settings/git/ignore", "*.swp").parents[1])
    machine.write("project/notes.swp")
    await machine.output(COMMIT)
    assert last_commit(machine)[1] == "A\tfile"


async def test_the_repositorys_own_identity_comes_first(machine):
    machine.git("config", "user.email", "work@example.com")
    await machine.output(COMMIT)
    assert last_commit(machine)[0] == f"{NAME} <work@example.com>"


@pytest.mark.parametrize("subfolder", ["app", "new/deep"])
async def test_a_commit_from_a_subfolder_records_only_what_changed_there(machine, subfolder):
    (machine.root / subfolder).mkdir(parents=True, exist_ok=True)
    private = [
        machine.write(f"project/{path}") for path in (".env", "lib/.env", "lib/draft [1]", "new/notes")
    ]
    await machine.open(machine.root / subfolder)
    await machine.output(COMMIT.replace("-qm", "-qam"))
    assert last_commit(machine)[1] == f"A\t{subfolder}/file"
    assert await machine.output("git status --short") == ""
    assert await machine.fails(f"echo > {machine.root}/README")
    for file in private:
        assert await machine.fails(f"cat '{file}'")
        assert not machine.computer.boundary.can_read(str(file))


@pytest.mark.parametrize("outside", ["read", "read-write"])
async def test_a_repository_in_tmp_is_whole_from_a_subfolder_whatever_is_open(machine, tmp_path, outside):
    machine.git("clone", "-q", machine.root, clone := tmp_path / "clone")
    computer = await machine.open(clone / "app", outside=outside)
    await machine.output(COMMIT)
    assert machine.git("show", "--name-status", "--format=", cwd=clone) == "A\tapp/file"
    assert computer.boundary.can_write(f"{clone}/README") == (outside == "read-write")


async def test_a_subfolder_with_too_much_to_hide_gets_no_git(machine, monkeypatch):
    monkeypatch.setattr(survey, "MAX_HIDDEN_NEIGHBOURS", 0)
    machine.write("project/.env")
    await machine.open(machine.root / "app")
    assert "Git is out of reach" in machine.diagnostics
    assert await machine.fails("git log")


async def test_a_commit_from_a_linked_worktree_leaves_the_main_one_unseen(machine):
    machine.git("worktree", "add", "-q", "../linked")
    await machine.open(machine.home / "linked")
    await machine.output(COMMIT)
    assert last_commit(machine, "linked")[1] == "A\tfile"
    assert await machine.fails(f"cat {machine.root}/README")


def add_submodule(machine):
    machine.git("clone", "-q", ".", "../library")
    machine.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", "../library", "vendor/lib")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
async def test_a_submodule_can_be_the_workspace(machine, line_end):
    add_submodule(machine)
    for file in (machine.root / "vendor/lib/.git", machine.root / ".git/modules/vendor/lib/config"):
        file.write_text(file.read_text(), newline=line_end)
    await machine.open(machine.root / "vendor/lib")
    assert await machine.output(f"{COMMIT} && git log -1 --format=%s") == "work"


async def test_what_makes_the_hosts_git_run_code_is_read_only_or_reported(machine):
    add_submodule(machine)
    machine.git("worktree", "add", "-q", "../linked")
    machine.git("config", "extensions.worktreeConfig", "true")
    machine.git("config", "core.hooksPath", ".husky")
    machine.git("config", "include.path", "../shared.gitconfig")
    machine.write("project/.husky/pre-push")
    machine.write("project/shared.gitconfig", "[a]\nb=c")
    (machine.root / ".git/hooks/pre-push").symlink_to(machine.write("project/scripts/check"))
    machine.git("clone", "-q", ".", "../extra")
    computer = await machine.open(folders=(str(machine.home / "extra"),))
    protected = [
        *(".git/hooks/pre-commit", ".git/config", ".git/config.worktree", ".git/worktrees/linked/commondir"),
        *(".git/modules/vendor/lib/config", ".git/modules/vendor/lib/hooks/pre-commit", "vendor/lib/.git"),
        *(".husky/pre-push", "shared.gitconfig", "scripts/check", "../extra/.git/config"),
    ]
    for path in protected:
        assert not computer.boundary.can_write(str((machine.root / path).resolve())), path
        assert await machine.fails(f"echo >> {path}") != ("Git's hooks" in machine.diagnostics), path
    assert ("Git's hooks" in machine.diagnostics) == (machine.backend == "landlock")


@bubblewrap_only
async def test_the_git_folder_cannot_be_swapped_for_another(machine):
    machine.git("worktree", "add", "-q", "../linked")
    for root in (machine.root, machine.home / "linked"):
        await machine.open(root)
        assert await machine.fails("mv .git old")
    assert await machine.fails("echo 'gitdir: old' > .git")


async def test_a_planted_commondir_is_gone_when_its_command_ends(machine):
    await machine.output("echo ../mine > .git/commondir")
    assert machine.git("rev-parse", "--git-common-dir") == ".git"


async def test_at_the_local_level_history_can_be_read_but_not_changed(machine):
    await machine.open(machine.root / "app", git="local")
    assert await machine.output("git log --format=%s") == "start"
    assert await machine.fails(COMMIT)
    await machine.open(git="local")
    assert await machine.fails(COMMIT) != ("Git's history" in machine.diagnostics)


@pytest.mark.parametrize(
    "plant",
    [
        "echo 'gitdir: {victim}' > .git",
        "echo 'gitdir: {victim}/worktrees/linked' > .git",
        "ln -s {victim} .git",
        "git init -q && echo {victim} > .git/commondir",
        "git init -q && rm -r .git/hooks && ln -s {victim} .git/hooks && ln -s {victim} .git/worktrees",
        "git init -q && git config core.hooksPath {victim} && git config core.excludesFile {victim}/HEAD",
        "mkdir own && echo $PWD/.git > own/gitdir && echo 'gitdir: own' > .git",
    ],
)
@bubblewrap_only
async def test_a_planted_pointer_does_not_widen_the_next_boundary(machine, plant):
    machine.git("worktree", "add", "-q", "../linked")
    root = machine.write("worktrees/file").parent
    victim = machine.root / ".git"
    await machine.open(root)
    await machine.output(plant.format(victim=victim))
    computer = await machine.open(root)
    assert not computer.boundary.can_read(str(victim / "HEAD"))
    await machine.run(f"cat {victim}/HEAD {machine.folder}/gitignore > seen")
    assert (root / "seen").read_text() == ""


@bubblewrap_only
async def test_opening_runs_nothing_that_the_repository_configures(machine):
    script = machine.write("monitor", f"#!/bin/sh\n: > {machine.home}/ran", mode=0o755)
    machine.write("project/.gitattributes", "* filter=x")
    for key in ("core.fsmonitor", "filter.x.clean", "core.pager"):
        machine.git("config", key, script)
    await machine.open(machine.root / "app")
    assert not (machine.home / "ran").exists()


@bubblewrap_only
async def test_a_repository_in_the_home_folder_is_not_a_projects_own(machine):
    machine.git("init", "-q", cwd=machine.home)
    computer = await machine.open(machine.write("plain/file").parent)
    assert not computer.boundary.can_read(str(machine.home / ".git/HEAD"))


@bubblewrap_only
async def test_a_repository_around_the_data_folder_is_not_a_managed_workspaces_own(machine):
    machine.data = machine.root / "data"
    machine.folder = machine.data / "work/conversation"
    computer = await machine.open(machine.write(machine.data / "work/managed/file").parent)
    assert not computer.boundary.can_read(str(machine.root / ".git/HEAD"))


async def test_a_repository_that_a_command_creates_commits_under_the_persons_identity(machine):
    await machine.open(machine.write("plain/file").parent)
    assert await machine.output(f"git init -q -b main && {COMMIT} && git log --format=%an") == NAME
