import asyncio
import os
import signal
import sys
import tracemalloc
from pathlib import Path

import pytest

from tests.support.computers import until
from workyard.computer.output import MAX_OUTPUT_BYTES, MAX_SPILL_BYTES
from workyard.computer.processes import MAX_COMMAND_BYTES, Captured
from workyard.computer.sandbox.running import IDLE_KEEPERS
from workyard.errors import Conflict, InvalidInput, NotFound, WorkyardError

every_backend = pytest.mark.parametrize("backend", ["bubblewrap", "landlock", "none"], indirect=True)


@every_backend
async def test_a_command_runs_in_the_workspace_and_reports_output_and_exit_code(machine):
    progress = await machine.run("pwd; echo café >&2; exit 3")
    assert (progress.output, progress.exit_code, progress.spill) == (f"{machine.root}\ncafé\n", 3, None)
    assert (await machine.run("kill -TERM $$")).exit_code == 143
    assert await machine.output("yes | head -1") == "y"


async def test_nothing_waits_for_input(machine):
    assert await machine.output("cat") == ""
    assert await machine.fails("read line < /dev/tty")
    assert await machine.output("ls /proc/$$/fd; true") == "0\n1\n2"


async def test_a_long_git_log_returns_without_a_pager(machine):
    machine.write(".gitconfig", "[user]\nname=A\nemail=a@example.com\n[core]\npager=sleep 600")
    machine.git("init", "-q")
    machine.git("commit", "--allow-empty", "-qF", machine.write("message", "line\n" * 20_000))
    await machine.open(outside="read")
    assert "bytes cut" in await machine.output("git --paginate log")


@every_backend
async def test_background_processes_return_at_once_and_last_until_the_close(machine):
    await machine.output(f"{machine.sleep} &")
    await machine.output(f"setsid {machine.sleep} &")
    await until(lambda: len(machine.sleepers()) == 2)
    await machine.computer.close()
    assert machine.sleepers() == []
    with pytest.raises(WorkyardError, match="closed"):
        await machine.start("true")


@every_backend
async def test_killing_a_command_ends_its_whole_tree_and_no_other(machine):
    await machine.output(f"{machine.sleep} &")
    await until(machine.sleepers)
    bystanders = machine.sleepers()
    process = await machine.start(f"echo kept; trap '' TERM; (setsid {machine.sleep} &); {machine.sleep}")
    await until(lambda: len(machine.sleepers()) == 3)
    processes = machine.computer.processes
    assert not await processes.wait(process, 0.01)
    await processes.kill(process)
    assert machine.sleepers() == bystanders
    progress = await processes.look(process)
    assert (progress.output, progress.exit_code) == ("kept\n", 137)


async def test_a_later_command_can_stop_an_earlier_ones_process(machine):
    pid = await machine.output(f"{machine.sleep} & echo $!")
    await until(machine.sleepers)
    await machine.output(f"kill {pid}")
    await until(lambda: not machine.sleepers())


async def test_a_background_process_is_drained_while_nobody_looks(machine):
    await machine.output("(head -c 1000000 /dev/zero; touch finished) &")
    await until((machine.root / "finished").exists)


async def test_200_mb_of_output_takes_flat_memory_and_bounded_disk(machine):
    await machine.output("true")
    tracemalloc.start()
    progress = await machine.run("echo first; yes | head -c 200000000; echo last")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10_000_000
    assert progress.output.startswith("first\ny\n")
    assert progress.output.endswith("y\nlast\n")
    assert f"[... {200_000_011 - MAX_OUTPUT_BYTES:,} bytes cut ...]" in progress.output
    assert MAX_SPILL_BYTES <= os.path.getsize(progress.spill) < MAX_SPILL_BYTES + 100
    assert await machine.output(f"head -1 {progress.spill}") == "first"
    assert await machine.fails(f"echo > {progress.spill}")
    assert await machine.fails(f"ln -s / {Path(progress.spill).parent}/link")


async def test_endless_output_can_be_stopped(machine):
    process = await machine.start("yes")
    await until((machine.folder / "output").exists)
    await machine.computer.processes.kill(process)
    assert "bytes cut" in (await machine.computer.processes.look(process)).output


async def test_commands_started_together_keep_their_own_output(machine):
    await machine.open()
    numbers = [str(number) for number in range(30)]
    assert await asyncio.gather(*(machine.output(f"echo {number}") for number in numbers)) == numbers


async def test_finished_commands_leave_no_descriptors_open(machine):
    await machine.output("true")
    before = len(os.listdir("/proc/self/fd"))
    for _ in range(20):
        await machine.output("true")
    await until(lambda: len(os.listdir("/proc/self/fd")) <= before + IDLE_KEEPERS)


@every_backend
async def test_everything_ends_when_workyard_is_killed(machine):
    script = f"""
import asyncio, pathlib
from tests.support.computers import Machine

async def main():
    machine = Machine(pathlib.Path({str(machine.base / "inner")!r}), {machine.backend!r})
    await machine.start({f"setsid {machine.sleep} & {machine.sleep}"!r})
    await asyncio.sleep(600)

asyncio.run(main())
"""
    workyard = await asyncio.create_subprocess_exec(
        sys.executable, "-c", script, cwd=Path(__file__).parents[3]
    )
    try:
        await until(lambda: len(machine.sleepers()) == 2)
    finally:
        workyard.kill()
        await workyard.wait()
    await until(lambda: not machine.sleepers())


def parent_of(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])


@every_backend
async def test_a_sandbox_that_died_is_restarted_by_the_next_command(machine):
    await machine.output("echo kept > $TMPDIR/note")
    process = await machine.start(machine.sleep)
    await until(machine.sleepers)
    supervisor = parent_of(parent_of(machine.sleepers()[0]))
    os.kill(supervisor, signal.SIGKILL)
    assert await machine.computer.processes.wait(process, 60)
    await until(lambda: not machine.sleepers() and not os.path.exists(f"/proc/{supervisor}"))
    assert await machine.output("cat $TMPDIR/note") == "kept"


async def test_commands_cannot_signal_or_inspect_the_supervisor(machine):
    await machine.output(f"{machine.sleep} &")
    await until(machine.sleepers)
    supervisor = await machine.output("cut -d' ' -f4 /proc/$PPID/stat")
    await machine.run(f"kill -STOP {supervisor}; kill -KILL {supervisor}")
    assert await machine.fails(f"readlink /proc/{supervisor}/fd/0")
    assert await machine.fails(f": < /proc/{supervisor}/mem")
    assert await machine.output("cut -d' ' -f4 /proc/$PPID/stat") == supervisor
    assert machine.sleepers()


@pytest.mark.parametrize("name", ["KILL", "STOP"])
async def test_a_command_that_attacks_its_keeper_only_ends_itself(machine, name):
    process = await machine.start(
        f"setsid {machine.sleep} & until [ -e go ]; do sleep 0.01; done; kill -{name} $PPID; wait"
    )
    await until(machine.sleepers)
    (machine.root / "go").touch()
    assert await machine.computer.processes.wait(process, 60)
    await until(lambda: not machine.sleepers())
    assert await machine.output("echo alive") == "alive"


async def test_capture_separates_the_streams_and_stops_at_either_limit(machine):
    capture = (await machine.open()).processes.capture
    whole = await capture(["sh", "-c", "printf abc; printf oops >&2; exit 2"], limit=3, seconds=60)
    assert whole == Captured(b"abc", "oops", 2, complete=True)
    assert await capture(["yes"], limit=4, seconds=60) == Captured(b"y\ny\n", "", None, complete=False)
    assert await capture(["sleep", "600"], limit=4, seconds=0.01) == Captured(b"", "", None, complete=False)
    with pytest.raises(NotFound, match="not installed"):
        await capture(["no-such-program"], limit=4, seconds=60)


async def test_bad_commands_and_ids_get_errors_that_name_the_cause(machine):
    for command, cause in [
        ("echo \0", "NUL"),
        ("\ud800", "valid text"),
        (":" * (MAX_COMMAND_BYTES + 1), "over"),
    ]:
        with pytest.raises(InvalidInput, match=cause):
            await machine.start(command)
    assert await machine.output("echo longest #".ljust(MAX_COMMAND_BYTES)) == "longest"
    with pytest.raises(Conflict):
        await machine.computer.processes.start(await machine.start("true"), "true")
    with pytest.raises(NotFound):
        await machine.computer.processes.look("unknown")


async def test_the_environment_holds_only_what_is_harmless_or_named(machine):
    certificates = machine.write("company/ca.pem", "certificate")
    machine.environ |= {
        "ANTHROPIC_API_KEY": "canary",
        "PIP_INDEX_URL": "https://me:canary@example.com/simple",
        "npm_config_registry": "https://example.com/npm",
        "SSL_CERT_FILE": str(certificates),
        "NAMED": "passed",
    }
    await machine.open(env=("NAMED", "UNSET"))
    assert "canary" not in await machine.output("env")
    assert await machine.output("echo $NAMED $npm_config_registry") == "passed https://example.com/npm"
    assert await machine.output("cat $SSL_CERT_FILE") == "certificate"


async def test_killing_a_finished_command_spares_the_next_one(machine):
    finished = await machine.start("true")
    await machine.computer.processes.wait(finished, 60)
    running = await machine.start("until [ -e go ]; do sleep 0.01; done")
    await machine.computer.processes.kill(finished)
    (machine.root / "go").touch()
    await machine.computer.processes.wait(running, 60)
    assert (await machine.computer.processes.look(running)).exit_code == 0


async def test_a_workspace_that_has_vanished_fails_plainly(machine):
    await machine.output("true")
    machine.root.rmdir()
    progress = await machine.run("echo > file")
    assert progress.exit_code != 0
    assert "No such file" in progress.output
