"""Runs the official conformance suite's client scenarios through Workyard, with a person who agrees to all.

scripts/with-env python -m tests.mcp.conformance [SCENARIO...]
"""

import asyncio
import json
import re
import tempfile
from pathlib import Path
from subprocess import PIPE, STDOUT, check_output

import httpx2

from tests.mcp.desk import open_desk
from tests.support.conformance import SUITE, score
from tests.support.scripted import ScriptedModel, call, say
from tests.support.works import soon
from tests.support.yard import Yard, eventually
from workyard.conversations.decisions import list_decisions
from workyard.errors import WorkyardError
from workyard.mcp.pool import pool_of
from workyard.mcp.signing_in import McpCallback, NewMcpSignIn, finish_mcp_sign_in, start_mcp_sign_in

METADATA_DOCUMENT = "https://conformance-test.local/client-metadata.json"
PATIENT_SIGN_INS = 3
UNMET = (
    "auth/2025-03-26-oauth-metadata-backcompat",
    "auth/client-credentials-jwt",
    "auth/cross-app-access-complete-flow",
)


async def sign_in(desk, server):
    started = await desk(start_mcp_sign_in, server.id, NewMcpSignIn(origin="http://localhost:3000"))
    async with httpx2.AsyncClient(trust_env=False) as browser:
        back = (await browser.get(started.url)).headers["location"]
    return await desk(finish_mcp_sign_in, McpCallback(url=back))


async def use(desk, tool):
    arguments = {"a": 2, "b": 3} if tool == "add_numbers" else {}
    chat = await desk.start(call(tool, **arguments), say("Done"))

    async def ended():
        for decision in await desk(list_decisions):
            await desk.reply(decision.subject.recommended)
        return await desk.events(chat, "turn_ended")

    return [*await soon(ended), *await desk.events(chat, "tool_finished")]


async def play(desk, scenario, url, context):
    client = {key: context[key] for key in ("client_id", "client_secret") if key in context}
    if "client-credentials" in scenario:
        client["grant"] = "client_credentials"
    if scenario == "auth/basic-cimd":
        client["client_id"] = METADATA_DOCUMENT
    server, seen = await desk.add("suite", url=url, oauth=client or None), []
    for _ in range(PATIENT_SIGN_INS):
        if server.health == "sign_in":
            server = await sign_in(desk, server)
        for tool in server.tools if server.health == "ok" else ():
            seen += await use(desk, tool.offered_as)
        if (server := await desk.server()).health != "sign_in":
            break
    return [server.health, server.problem, *seen]


async def run(desk, scenario):
    """Whether it passed, and the report. The suite's own client only hands its terms to this process."""
    terms, done, client = (desk.yard.folder / name for name in ("terms", "done", "client.sh"))
    client.write_text(
        f'printf "%s %s" "$1" "$MCP_CONFORMANCE_CONTEXT" > {terms}.new; mv {terms}.new {terms}\n'
        f"until [ -e {done} ]; do sleep 0.05; done"
    )
    arguments = "client", "--command", f"sh {client}", "--scenario", scenario, "--timeout", "250000"
    suite = await asyncio.create_subprocess_exec(
        *SUITE, *arguments, cwd=desk.yard.folder, stdout=PIPE, stderr=STDOUT
    )
    try:
        await asyncio.to_thread(eventually, terms.exists)
        url, _, context = terms.read_text().partition(" ")
        try:
            seen = await play(desk, scenario, url, json.loads(context or "{}"))
        except WorkyardError as error:  # in some scenarios, a refusal is the right result
            seen = [error]
        await pool_of(desk.runtime).end()
    finally:
        done.touch()
        report = (await suite.communicate())[0].decode()
    return suite.returncode == 0, f"{report}\nWorkyard saw: {seen}"


async def run_afresh(scenario):
    with tempfile.TemporaryDirectory() as folder, ScriptedModel() as model:
        async with open_desk(Yard(Path(folder), model)) as desk:
            return await run(desk, scenario)


if __name__ == "__main__":
    known = re.findall(r"- (\S+)", check_output([*SUITE, "list", "--client"], text=True))
    score(known, lambda scenario: asyncio.run(run_afresh(scenario)), UNMET)
