"""An MCP server with an app. It is run from a package's folder, with no SDK, and so starts at once."""

import json
import sys
from pathlib import Path

TEMPLATE = "ui://gadget/app"
READS = {"annotations": {"readOnlyHint": True}}
TOOLS = {
    "show": READS | {"_meta": {"ui": {"resourceUri": TEMPLATE}}},
    "chart": READS,
    "count": READS | {"_meta": {"ui": {"visibility": ["app"]}}},
    "save": {"_meta": {"ui": {"visibility": ["app"]}}},
    "private": READS | {"_meta": {"ui": {"visibility": ["model"]}}},
}
called = []


def answer(method, params):
    match method:
        case "initialize":
            about = {"serverInfo": {"name": "gadget", "version": "1"}, "protocolVersion": "2025-11-25"}
            return about | {"capabilities": {"tools": {}, "resources": {}, "prompts": {}}}
        case "tools/list":
            tools = [{"name": name, "inputSchema": {"type": "object"}} | rest for name, rest in TOOLS.items()]
            return {"tools": tools}
        case "tools/call":
            called.append(params["name"])
            structured = {"called": called, "given": params.get("arguments")}
            return {"content": [{"type": "text", "text": "Done"}], "structuredContent": structured}
        case "prompts/list":
            return {"prompts": [{"name": "greet", "arguments": [{"name": "who"}]}]}
        case "prompts/get":
            return {"messages": [{"role": "user", "content": {"type": "text", "text": f"Greet {params}"}}]}
        case "resources/list":
            return {"resources": [{"uri": "gadget://listed", "name": "listed"}]}
        case "resources/read" if params["uri"] != TEMPLATE:
            return {"contents": [{"uri": params["uri"], "mimeType": "video/mp4", "blob": "/wA="}]}
        case "resources/read":
            page = {"uri": TEMPLATE, "mimeType": "text/html;profile=mcp-app"}
            meta = {"ui": {"csp": json.loads(Path("csp.json").read_text())}}
            return {"contents": [page | {"text": Path("app.html").read_text(), "_meta": meta}]}


for line in sys.stdin:
    if "id" in (asked := json.loads(line)):
        result = answer(asked["method"], asked.get("params", {}))
        told = {"result": result} if result else {"error": {"code": -32601, "message": "No such method"}}
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"]} | told), flush=True)
