"""People, providers, an agent with all that one can have, packages and MCP servers."""

import asyncio
import io
from pathlib import Path

import httpx2
from PIL import Image

from tests.mcp.test_http import serving
from tests.promises.releases import KEY
from tests.support.outside import connected
from tests.support.scripted import call, say
from workyard.packages.gathering import as_zip

SKILL = {"name": "tidy", "description": "When asked to tidy.", "instructions": "Tidy up."}
MANIFEST = b'name = "kit"\n[servers.box]\ncommand = "python3"\nargs = ["-I", "-S", "server.py"]\n'


def picture():
    Image.new("RGB", (2, 2)).save(out := io.BytesIO(), "PNG")
    return out.getvalue()


def set_up(desk):
    ok, project, agent = desk.ok, desk.project, desk.agent
    desk.member = desk.server.invite("member")
    ok("POST", f"{project}/invitations", {"role": "viewer", "note": "For the auditor"})
    ok("POST", "/tokens", {"name": "script"})
    ok("POST", "/providers", {"kind": "compatible", "url": desk.model.url, "key": KEY})
    ok("PATCH", "/platform", {"agents_per_project": 20})
    ok("POST", "/git-tokens", {"host": "git.example", "token": "sample-token"})
    ok("PUT", f"{project}/spending-limits/{desk.member.id}", {"day": 5})
    ok("PUT", f"{project}/network-list", {"hosts": ["wiki.example"]})
    ok("PUT", f"{project}/webhook", {"url": f"{desk.model.url}/not-taken"})
    ok("PUT", f"{project}/folder-defaults", {"guard": "safe"}, folder=str(desk.yard.root))
    ok("POST", f"{project}/rules", {"pattern": "make *", "folder": str(desk.yard.root)})
    ok("PUT", f"/grants/{desk.owner.project}", {"version": 0, "deny": ["web_search"]})

    permissions = {"assign_tasks": True, "commit": True, "external_tools": True}
    ok("PATCH", agent, {"init_script": "true", "permissions": permissions})
    ok("PUT", f"{agent}/assignees", {"people": [desk.member.id]})
    ok("PUT", f"{agent}/layout", {"value": {"widgets": []}})
    ok("POST", f"{agent}/notes", {"text": "Prefers short answers."})
    ok("POST", f"{agent}/skills", SKILL)
    desk.send_bytes("PUT", f"{agent}/picture", picture())
    desk.send_bytes("POST", f"{agent}/pins", b"Write plainly.", name="style.md")


def use_mcp(desk):
    ok, server = desk.ok, Path(__file__).with_name("mcp_server.py").read_bytes()
    desk.send_bytes(
        "POST", f"{desk.project}/packages/upload", as_zip({"workyard.toml": MANIFEST, "server.py": server})
    )
    chat = desk.chat("Show the count", call("show"), say("It is three."))
    shown = desk.logged(chat, "tool_finished")
    lease = ok("POST", f"/conversations/{chat}/apps", {"seq": shown["seq"]})["lease"]
    ok("POST", f"/app-leases/{lease}/calls", {"tool": "count"})
    [glob] = [row for row in ok("GET", f"{desk.agent}/capabilities")["tools"] if row["name"] == "fs_glob"]
    ok("PUT", f"{desk.agent}/tools/fs_glob/source", {"source": glob["sources"][-1]["name"]})

    with serving() as remote:
        added = ok(
            "POST", f"{desk.project}/mcp-servers", {"name": "wiki", "spec": {"url": f"{remote.url}/mcp"}}
        )
        page = ok("POST", f"/mcp-servers/{added['id']}/sign-in", {"origin": desk.server.url})["url"]
        ok("POST", "/mcp-sign-ins", {"url": httpx2.get(page, trust_env=False).headers["location"]})
        ok("PATCH", f"/mcp-servers/{added['id']}", {"enabled": False})

    async def read_from_outside(key):
        async with connected(key["url"], key["key"]) as client:
            assert not (await client.call_tool("fs_read", {"path": "AGENTS.md"})).is_error

    ok("PATCH", f"{desk.agent}/hosted-tools", {"switches": {"fs_read": True}})
    asyncio.run(read_from_outside(ok("POST", f"{desk.agent}/hosted-keys", {"name": "Editor"})))
