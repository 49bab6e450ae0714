"""An MCP server with an app, a tool that reports its progress, and one with a built-in tool's name."""

import json
import sys
import time

TEMPLATE = "ui://sample/app"
READS = {"inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}
TOOLS = [
    READS | {"name": "show", "_meta": {"ui": {"resourceUri": TEMPLATE}}},
    READS | {"name": "count", "_meta": {"ui": {"visibility": ["app"]}}},
    READS | {"name": "fs_glob"},
]
ANSWERS = {
    "initialize": {
        "serverInfo": {"name": "sample", "version": "1"},
        "protocolVersion": "2025-11-25",
        "capabilities": {"tools": {}, "resources": {}},
    },
    "tools/list": {"tools": TOOLS},
    "tools/call": {"content": [{"type": "text", "text": "Three"}], "structuredContent": {"count": 3}},
    "resources/list": {"resources": []},
    "resources/read": {
        "contents": [{"uri": TEMPLATE, "mimeType": "text/html;profile=mcp-app", "text": "<p>3"}]
    },
}


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


for asked in map(json.loads, sys.stdin):
    if (token := asked.get("params", {}).get("_meta", {}).get("progressToken")) is not None:
        send(method="notifications/progress", params={"progressToken": token, "progress": 1, "total": 2})
        time.sleep(2)  # a report that the result overtakes is not logged
    if asked.get("method") in ANSWERS:
        send(id=asked["id"], result=ANSWERS[asked["method"]])
    elif "id" in asked:
        send(id=asked["id"], error={"code": -32601, "message": "No such method"})
