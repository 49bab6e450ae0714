import asyncio
import re

import pytest

from tests.support.computers import until
from workyard.computer.protocol import INTERRUPT, MAX_UNREAD_INPUT_BYTES, Size
from workyard.errors import TooLarge

PROMPT = "project"


class Keyboard:
    """A command is known by what it prints, which is never also in the echo of what was typed."""

    def __init__(self, terminals):
        self.terminals, self.seen = terminals, ""

    async def type(self, text):
        await self.terminals.write("t", text.encode())

    async def see(self, pattern):
        async with asyncio.timeout(60):
            while not (found := re.search(pattern, self.seen)):
                output = await self.terminals.read("t")
                assert output, self.seen
                self.seen = self.seen[-10_000:] + output.decode(errors="replace")
        self.seen = self.seen[found.end() :]

    async def run(self, command, pattern):
        await self.type(f"{command}\n")
        await self.see(pattern)

    async def start(self, code):
        """Without Python's own handler, which misses an interrupt that comes just before a wait."""
        await self.run(
            f"python3 -c 'import signal; signal.signal(2, signal.SIG_DFL); print(6 * 7)\n{code}'", "42"
        )


@pytest.fixture
async def keys(machine):
    machine.environ["API_KEY"] = "canary"
    machine.write(".bashrc", "export FROM_RC=canary\n")
    terminals = (await machine.open()).terminals
    await terminals.open("t", Size(100, 30))
    return Keyboard(terminals)


async def test_a_terminal_has_a_size_signals_and_job_control(keys):
    await keys.run("stty size </dev/tty", "30 100")
    await keys.see(PROMPT)  # just before it, Bash reads the size and writes it back
    await keys.terminals.resize("t", Size(61, 17))
    await keys.run("stty size", "17 61")
    await keys.start("while True: print(input().upper())")
    await keys.type("\x1a")
    await keys.see("Stopped")
    await keys.run("fg\nback", "BACK")
    await keys.terminals.write("t", INTERRUPT)
    await keys.see(PROMPT)
    await keys.run("echo status $?", "status 130")


async def test_a_terminal_is_confined_as_a_command_is(machine, keys):
    secret, outside = machine.write("notes.txt"), machine.home / "planted"
    await keys.run(f"cat {secret} || echo hidden $((1 + 1))", "hidden 2")
    await keys.run(f"touch made {outside}; echo [$API_KEY$FROM_RC$PAGER$TERM]", r"\[xterm-256color\]")
    assert (machine.root / "made").exists()
    assert not outside.exists()
    if machine.backend == "bubblewrap":
        await keys.run("tty", r"/dev/pts/\d")


async def test_an_interrupt_overtakes_input_that_nothing_reads(keys):
    await keys.start("signal.pause()")
    paste = b"touch pasted\n" * (MAX_UNREAD_INPUT_BYTES // 13)
    await keys.terminals.write("t", paste)
    with pytest.raises(TooLarge):
        await keys.terminals.write("t", paste)
    await keys.terminals.write("t", INTERRUPT)
    await keys.terminals.drain("t")
    await keys.see(PROMPT)
    await keys.run("ls pasted", "No such file")


@pytest.mark.parametrize("ending", ["exit", "close", "computer"])
async def test_nothing_outlives_a_terminal(machine, keys, ending):
    await keys.type(f"setsid nohup {machine.sleep} &>/dev/null & {machine.sleep} & disown -a\n")
    await until(lambda: len(machine.sleepers()) == 2)
    if ending == "exit":
        await keys.type("exit\n")
        while await keys.terminals.read("t"):
            pass
    else:
        await (keys.terminals.close("t") if ending == "close" else machine.computer.close())
    assert machine.sleepers() == []


async def test_an_unconfined_terminal_leaves_the_persons_history_alone(machine):
    history = machine.write(".bash_history", "an old command\n" * 1_000)
    terminals = (await machine.open(profile="unconfined")).terminals
    await terminals.open("t", Size(80, 24))
    await Keyboard(terminals).run("wc -l ~/.bash_history; exit", "1000 ")
    while await terminals.read("t"):
        pass
    assert history.read_text() == "an old command\n" * 1_000
