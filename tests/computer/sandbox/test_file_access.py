import shutil

import pytest

from workyard.computer.sandbox import running
from workyard.errors import InvalidInput


async def reach(machine, file):
    """What a command can do to a file, having checked that the gate's boundary says the same."""
    before = file.read_text()
    readable = before in (await machine.run(f"cat '{file}'")).output
    await machine.run(f"echo changed >> '{file}'")
    writable = file.read_text() != before
    boundary = machine.computer.boundary
    assert (readable, writable) == (boundary.can_read(str(file)), boundary.can_write(str(file))), file
    return "r" * readable + "w" * writable


@pytest.mark.parametrize(
    ("access", "inside", "outside"),
    [
        ({}, "rw", ""),
        ({"profile": "read-only"}, "r", ""),
        ({"profile": "read-only", "outside": "read"}, "r", "r"),
        ({"outside": "read"}, "rw", "r"),
        ({"outside": "read-write"}, "rw", "rw"),
    ],
)
async def test_commands_reach_what_the_access_allows_and_never_secrets(machine, access, inside, outside):
    extra = machine.write("extra/file")
    expected = {
        machine.write("project/file"): inside,
        extra: inside,
        machine.write("Documents/file"): outside,
        machine.write(".ssh/id_ed25519"): "",
        machine.write(".netrc"): "",
        machine.write(".config/gh/hosts.yml"): "",
        machine.write(".cargo/credentials.toml"): "",
        machine.write(machine.data / "state/keys"): "",
        machine.write(machine.data / "work/another/tmp/file"): "",
        machine.write(machine.folder / "attachment"): "r",
        machine.write(machine.folder / "tmp/file"): "rw",
    }
    await machine.open(folders=(str(extra.parent),), **access)
    assert {file: await reach(machine, file) for file in expected} == expected


async def test_secrets_stay_hidden_when_the_workspace_is_the_home_folder(machine):
    secrets = [
        machine.write(path)
        for path in (".aws/credentials", ".config/gh/hosts.yml", machine.data / "state/db")
    ]
    notes = machine.write("Documents/notes")
    await machine.open(machine.home)
    assert [await reach(machine, file) for file in [notes, *secrets]] == ["rw", "", "", ""]
    for folder in (".aws", ".config", ".local/share"):
        assert await machine.fails(f"mv {folder} Documents/moved && test ! -e {folder}")
    assert all(file.exists() for file in secrets)
    assert await machine.fails("touch new") == ("cannot add or remove entries" in machine.diagnostics)


async def test_credentials_are_hidden_wherever_links_and_variables_put_them(machine):
    key, config = machine.write("project/keys/id"), machine.write("project/kube.yaml")
    (machine.home / ".ssh").symlink_to(key.parent)
    machine.environ["KUBECONFIG"] = f"/dev/null:{config}"
    await machine.open()
    assert [await reach(machine, file) for file in (key, config)] == ["", ""]
    await machine.output("echo > /dev/null")


async def test_links_lead_no_further_than_the_boundary(machine):
    outside = machine.write("Documents/file")
    assert await machine.fails(f"ln -s {outside} soft && cat soft")
    assert await machine.fails(f"ln {outside} hard && cat hard")


async def test_toolchains_are_readable_without_what_lies_around_them(machine):
    for name in (".pyenv/versions/3/bin/one", "sdk/bin/two", "apps/three/bin/three", ".cargo/bin/four"):
        machine.write(name, "#!/bin/sh\necho ran", mode=0o755)
    machine.write(".pyenv/shims/one", "#!/bin/sh\nexec $PYENV_ROOT/versions/3/bin/one", mode=0o755)
    (machine.home / ".local/bin").mkdir(parents=True)
    (machine.home / ".local/bin/three").symlink_to("../../apps/three/bin/three")
    entries = (".pyenv/shims", "sdk/bin", ".local/bin", ".cargo/bin", "")
    machine.environ["PATH"] += "".join(f":{machine.home / entry}" for entry in entries)
    library = machine.write("sdk/lib/library")
    around = [
        machine.write(path) for path in ("sdk/notes", ".local/share/mail", ".cargo/credentials", "diary")
    ]
    assert (await machine.output("one; two; three; four")).split() == ["ran"] * 4
    assert [await reach(machine, file) for file in [library, *around]] == ["r", "", "", "", ""]


async def test_what_an_agent_plants_on_the_path_neither_runs_on_the_host_nor_opens_anything(machine):
    private = machine.write("Documents/file")
    for program in ("git", "bwrap", "bash"):
        machine.write(f"project/bin/{program}", f"#!/bin/sh\n: > {machine.root}/ran", mode=0o755)
    (machine.root / "tools").symlink_to(private.parent)
    (machine.root / "bin/link").symlink_to(private)
    machine.environ["PATH"] = f"{machine.root}/bin:{machine.root}/tools:{machine.environ['PATH']}"
    await machine.open()
    assert await reach(machine, private) == ""
    assert not (machine.root / "ran").exists()


async def test_the_temporary_folder_and_home_are_private_and_outlast_the_sandbox(machine):
    await machine.output("echo one > $TMPDIR/note; echo two > ~/note; mkdir $XDG_CACHE_HOME")
    await machine.computer.close()
    computer = await machine.open()
    assert await machine.output(f"cat {computer.boundary.scratch}/note ~/note") == "one\ntwo"
    assert not (machine.home / "note").exists()


async def test_the_hosts_tmp_is_out_of_reach_but_for_a_workspace_in_it(machine, tmp_path):
    neighbour, own = machine.write(tmp_path / "neighbour"), machine.write(tmp_path / "workspace/file")
    (machine.folder / "tmp").mkdir(parents=True)
    (machine.folder / "tmp" / tmp_path.parts[2]).symlink_to(machine.root)
    await machine.open(own.parent)
    assert [await reach(machine, file) for file in (own, neighbour)] == ["rw", ""]
    assert list(machine.root.iterdir()) == []


async def test_workyard_in_tmp_can_start_a_sandbox_for_the_root_folder(machine, tmp_path, monkeypatch):
    monkeypatch.setattr(running, "SOURCE", str(shutil.copytree(running.SOURCE, tmp_path / "sandbox")))
    await machine.open("/")
    assert await machine.output("pwd") == "/"


async def test_a_managed_workspace_is_open_though_the_data_folder_is_not(machine):
    own, other = (machine.write(machine.data / f"work/{name}/file") for name in ("mine", "theirs"))
    await machine.open(own.parent)
    assert [await reach(machine, file) for file in (own, other)] == ["rw", ""]


async def test_the_kernels_live_folders_are_closed_to_the_file_tools(machine):
    boundary = (await machine.open(outside="read")).boundary
    assert not any(map(boundary.can_read, ["/proc/1/environ", "/dev/pts/0", "/run/secrets/token"]))


async def test_impossible_requests_are_refused_with_the_cause(machine):
    state = machine.write(machine.data / "state/db").parent
    other = machine.write(machine.data / "work/another/file").parent
    keys = machine.write(".ssh/keys/id").parent
    for arguments, cause in [
        ({"root": machine.home / "missing"}, "does not exist"),
        ({"root": machine.write("file")}, "is not a folder"),
        ({"root": keys}, "holds credentials"),
        ({"root": state}, "Workyard's own data"),
        ({"root": other.parent}, "Workyard's own data"),
        ({"root": "/proc"}, "kernel"),
        ({"folders": (str(other),)}, "Workyard's own data"),
        ({"folders": (str(machine.home / "missing"),)}, "does not exist"),
        ({"profile": "read-only", "outside": "read-write"}, "Read-only"),
        ({"network": "none", "hosts": ("example.com",)}, "network is `none`"),
    ]:
        with pytest.raises(InvalidInput, match=cause):
            await machine.open(**arguments)


async def test_unconfined_reaches_everything_and_says_that_the_network_rule_is_advice(machine):
    computer = await machine.open(profile="unconfined")
    assert computer.enforcement.backend == "none"
    assert await reach(machine, machine.write(".ssh/id")) == "rw"
    assert "network rule" in machine.diagnostics
    await machine.open(profile="unconfined", network="any")
    assert machine.diagnostics == ""
    assert await machine.output("echo $HOME$https_proxy") == str(machine.home)


async def test_a_writable_home_folder_is_reported_and_its_git_settings_are_protected(machine):
    settings = machine.write(".gitconfig", "[user]\nname = Tester\n")
    await machine.open()
    assert "home folder is writable" not in machine.diagnostics
    for arguments in ({"root": machine.home}, {"outside": "read-write"}):
        computer = await machine.open(**arguments)
        assert "home folder is writable" in machine.diagnostics
        assert not computer.boundary.can_write(str(settings))
        assert await machine.fails(f"echo >> {settings}") or "Git's hooks" in machine.diagnostics
