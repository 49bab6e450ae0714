"""The engine here is Bash, which runs what it is sent."""

import pytest

from tests.support.computers import Machine, until
from workyard.computer.engines.terms import EngineUser
from workyard.errors import WorkyardError

OWNER, MEMBER = EngineUser(person="owner", owner=True), EngineUser(person="member", owner=False)


@pytest.fixture
async def machine(tmp_path, site):
    machine = Machine(tmp_path, "bubblewrap")
    machine.write("tools/node_modules/helper/words", "helped\n")
    program = machine.write("tools/node_modules/tool/cli", "#!/bin/sh\nexec bash\n", 0o755)
    (programs := machine.home / "tools/node_modules/.bin").mkdir()
    (programs / "tool").symlink_to(program)
    machine.environ |= {"PATH": f"{programs}:{machine.environ['PATH']}", "OPENAI_API_KEY": "canary"}
    machine.write(".tool/auth.json", '{"token": "first"}')
    entry = f'command = ["tool"]\nhosts = ["{site.host}"]\nsign_in = [".tool/auth.json"]'
    machine.write(machine.data / "engines.toml", f"[tool]\n{entry}")
    yield machine
    for computer in machine.computers:
        await computer.close()


async def said(machine, script, user=OWNER):
    engine, output = await machine.computer.engines.start("tool", user, safe=False), b""
    await engine.write(f"{script}\nexit\n".encode())
    while more := await engine.read():
        output += more
    await engine.close()
    return output.decode().split()


@pytest.mark.parametrize("backend", ["bubblewrap", "landlock"])
async def test_an_engine_has_its_own_hosts_and_home_and_the_conversations_commands_have_neither(
    machine, site, backend
):
    machine.backend, site.pages["/"] = backend, "reached\n"
    home, other = machine.data / "work/engines/owner/tool", machine.data / "work/engines/member/tool/secret"
    private = [machine.write(other), machine.write("diary"), machine.data / "engines.toml"]
    await machine.open(network="none", profile="read-only")
    script = f"""
        curl -sf {site.url}/; curl -sf http://other.example/ || echo refused
        cat ~/.tool/auth.json {machine.home}/tools/node_modules/helper/words {" ".join(map(str, private))}
        echo $HOME $OPENAI_API_KEY; touch made || echo read-only; echo shared > $TMPDIR/note
    """
    assert await said(machine, script) == [
        *("reached", "refused", '{"token":', '"first"}helped', str(home), "read-only")
    ]
    assert machine.asked == [("other.example", 80)]
    assert await machine.output("cat $TMPDIR/note") == "shared"
    assert await machine.fails(f"curl -sf {site.url}/")
    assert await machine.fails(f"cat {home}/.tool/auth.json")


async def test_access_to_everything_outside_reaches_no_sign_in(machine):
    theirs = machine.write(machine.data / "work/engines/member/tool/secret", "canary")
    tools = machine.write(".claude/.credentials.json", "canary")
    await machine.open(outside="read-write")
    script = f"cat {theirs} {tools}; sed -i s/first/second/ ~/.tool/auth.json"
    assert await said(machine, script) == []
    assert (machine.home / ".tool/auth.json").read_text() == '{"token": "first"}'


async def test_it_ends_with_the_conversations_sandbox_and_cannot_be_started_afterwards(machine):
    computer = await machine.open()
    engine = await computer.engines.start("tool", OWNER, safe=False)
    await engine.write(f"setsid {machine.sleep} &\n".encode())
    await until(machine.sleepers)
    await computer.close()
    assert (await engine.read(), machine.sleepers()) == (b"", [])
    await engine.close()
    with pytest.raises(WorkyardError, match="sandbox has been closed"):
        await computer.engines.start("tool", OWNER, safe=False)


@pytest.mark.parametrize(
    ("backend", "user", "name", "fix"),
    [
        ("bubblewrap", MEMBER, "tool", "You are not signed in"),
        ("bubblewrap", OWNER, "copilot", "Install it with `npm install -g @github/copilot`"),
        ("landlock", MEMBER, "tool", "cannot keep members apart"),
        ("none", OWNER, "tool", "runs only in a sandbox"),
    ],
)
async def test_one_that_cannot_run_says_what_to_do(machine, backend, user, name, fix):
    machine.backend = backend
    with pytest.raises(WorkyardError, match=f"cannot run.*{fix}"):
        await (await machine.open()).engines.start(name, user, safe=False)


async def test_a_program_left_in_the_workspace_is_not_taken_for_an_engine(machine):
    machine.write(machine.root / "bin/copilot", "#!/bin/sh\n", 0o755)
    machine.environ["PATH"] += f":{machine.root}/bin"
    with pytest.raises(WorkyardError, match="`copilot` is not installed"):
        await (await machine.open()).engines.start("copilot", OWNER, safe=False)
