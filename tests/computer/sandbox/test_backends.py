import shutil

import pytest

from workyard.computer.local import check_backends
from workyard.computer.sandbox import backends, seatbelt
from workyard.computer.sandbox.confinement import Unavailable
from workyard.computer.sandbox.inside import lockdown
from workyard.errors import InvalidInput, WorkyardError
from workyard.policy.boundary import Boundary, Zone
from workyard.values.terms import Access

pytestmark = pytest.mark.parametrize("backend", [None], indirect=True)


def break_bubblewrap(machine):
    program = machine.write(
        "bin/bwrap", "#!/bin/sh\necho 'bwrap: no user namespaces' >&2; exit 1", mode=0o755
    )
    machine.environ["PATH"] = f"{program.parent}:{machine.environ['PATH']}"


def no_landlock():
    raise OSError(38, "Function not implemented")


async def test_the_best_backend_that_works_is_chosen(machine, monkeypatch):
    assert (await machine.open()).enforcement.backend == "bubblewrap"
    assert machine.diagnostics == ""
    break_bubblewrap(machine)
    assert (await machine.open()).enforcement.backend == "landlock"
    monkeypatch.setattr(lockdown, "kernel_abi", no_landlock)
    monkeypatch.setattr(backends, "_proven", set())  # as in another process
    assert (await machine.open()).enforcement.backend == "none"


async def test_a_backend_that_stops_working_runs_nothing_and_is_not_swapped_for_a_weaker_one(machine):
    break_bubblewrap(machine)
    program = machine.write("bin/bwrap", f'#!/bin/sh\nexec {shutil.which("bwrap")} "$@"', mode=0o755)
    assert (await machine.open()).enforcement.backend == "bubblewrap"
    program.write_text("#!/bin/sh\necho 'bwrap: no user namespaces' >&2; exit 1")
    computer = await machine.open()
    assert computer.enforcement.backend == "bubblewrap"
    with pytest.raises(WorkyardError, match="no user namespaces"):
        await computer.processes.start("1", "touch ran")
    assert not (machine.root / "ran").exists()


async def test_a_named_backend_that_does_not_work_is_an_error(machine):
    break_bubblewrap(machine)
    for machine.backend, cause in [("bubblewrap", "no user namespaces"), ("seatbelt", "operating system")]:
        with pytest.raises(InvalidInput, match=cause):
            await machine.open()


async def test_the_report_says_what_works_and_how_to_fix_the_rest(machine):
    bubblewrap, landlock = await check_backends({"PATH": str(machine.root)})
    assert bubblewrap.problem == "bubblewrap is not installed."
    assert "`bubblewrap` package" in bubblewrap.fix
    assert (landlock.backend, landlock.problem) == ("landlock", None)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ('shift 2; exec "$@"', "failed its test"),
        ("echo 'sandbox_apply: denied' >&2", "sandbox_apply: denied"),
    ],
)
async def test_seatbelt_is_not_trusted_unless_a_write_outside_fails(machine, monkeypatch, script, cause):
    program = machine.write("sandbox-exec", f"#!/bin/sh\n{script}", mode=0o755)
    monkeypatch.setattr(seatbelt, "SANDBOX_EXEC", str(program))
    with pytest.raises(Unavailable, match=cause):
        await seatbelt.Seatbelt.probe("")


def test_a_seatbelt_profile_denies_by_default_and_lets_deeper_zones_win(machine):
    root = machine.base / 'a "b" \\c'
    zones = (
        Zone(str(machine.write(root / "keys/id")), "hidden", "credentials"),
        Zone(str(root / "config"), "read", "git"),
        Zone(str(root), "write", "workspace"),
    )
    lines = seatbelt.Seatbelt(Boundary(str(root), "/scratch", zones), Access(), "").profile().splitlines()
    quoted = f'"{machine.base}/a \\"b\\" \\\\c'
    assert lines[:2] == ["(version 1)", "(deny default)"]
    assert [line for line in lines if quoted in line] == [
        f'(allow file-read* file-write* (subpath {quoted}"))',
        f'(allow file-read* (subpath {quoted}/config"))',
        f'(deny file-write* (subpath {quoted}/config"))',
        f'(deny file-read* file-write* (subpath {quoted}/keys/id"))',
        f'(deny file-write-unlink (literal {quoted}"))',
        f'(deny file-write-unlink (literal {quoted}/keys"))',
    ]
    assert [line for line in lines if "outbound" in line] == [
        '(allow network-outbound (remote ip "localhost:*"))'
    ]
