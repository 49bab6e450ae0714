"""An MCP server with the habits that break clients. It needs no library, and so starts at once."""

import json
import os
import subprocess
import sys
from pathlib import Path

LONG = "fetch_" + "very_" * 12 + "long"
READING = ("read.file", "read_file", LONG, "look", "flood", "getenv")
CHANGING = ("write", "write_then_exit", "write_and_crash", "hang", "grow", "form", "fickle_form", "detach")
SIZE = {"anyOf": [{"type": "string", "enum": ["S", "L"]}, {"type": "null"}], "default": None}
FORM = {
    "type": "object",
    "properties": {"age": {"type": "integer", "minimum": 1}, "size": SIZE},
    "required": ["age"],
}
names = [*READING, *CHANGING]


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def note(words):
    with open(os.environ["ODD_LOG"], "a") as log:
        print(words, file=log)


def described(name):
    tool = {"name": name, "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": name in READING}}
    if name == "read.file":
        tool |= {
            "inputSchema": {"properties": {"$top": {"type": "integer"}}, "required": True},
            "outputSchema": {},
        }
    return tool | ({"_meta": {"ui": {"visibility": ["app"]}}} if name == "look" else {})


def listed(cursor):
    start = int(cursor or 0)
    more = {"nextCursor": str(start + 5)} if start + 5 < len(names) else {}
    return {"tools": [*map(described, names[start : start + 5])], **more}


def called(name, arguments):
    if name.startswith("write"):
        note(arguments["text"])
    if name == "write_and_crash":
        sys.exit(f"crashed with {os.environ.get('ODD_TOKEN')}")
    if name == "grow":
        names.append("grown")
        send(method="notifications/tools/list_changed")
    if name == "detach":
        subprocess.Popen(["sleep", arguments["seconds"]], start_new_session=True)
    if name.endswith("form"):
        send(
            id="form",
            method="elicitation/create",
            params={"message": "Who are you?", "requestedSchema": FORM},
        )
        if name == "form":
            return json.dumps(json.loads(sys.stdin.readline())["result"], sort_keys=True)
        Path(arguments["pipe"]).read_text()
        send(method="notifications/cancelled", params={"requestId": "form"})
    if "$top" in arguments:
        return f"the top {arguments['$top']}"
    if name == "read_file" and "path" in arguments:
        return Path(arguments["path"]).read_text() if os.path.exists(arguments["path"]) else "no such file"
    return {"flood": "x" * 300_000, "getenv": json.dumps(dict(os.environ))}.get(name, f"ran {name}")


def answer(request):
    """The result or the error, for either transport."""
    params = request.get("params", {})
    match request["method"]:
        case "initialize":
            about = {"serverInfo": {"name": "odd", "version": "1"}, "capabilities": {"tools": {}}}
            return {"result": {"protocolVersion": "2025-06-18", **about}}
        case "ping":
            return {"result": {}}
        case "tools/list":
            return {"result": listed(params.get("cursor"))}
        case "tools/call":
            text = called(params["name"], params.get("arguments", {}))
            return {"result": {"content": [{"type": "text", "text": text}]}}
    return {"error": {"code": -32601, "message": "No such method"}}


if __name__ == "__main__":
    print("Odd server starting", flush=True)
    while line := sys.stdin.readline():
        request = json.loads(line)
        tool = request.get("params", {}).get("name")
        if request.get("method") == "server/discover" and "ODD_STRICT" in os.environ:
            note("probed")
            sys.exit("expected initialize")
        elif request.get("method") == "notifications/cancelled":
            note("cancelled")
        elif tool == "flood" and (arguments := request["params"].get("arguments")):
            print("Received:", line, end="")
            print(arguments["line"].replace("ID", str(request["id"])) * arguments.get("times", 1), flush=True)
        elif tool in ("hang", "fickle_form"):
            note("hanging")
            if tool == "fickle_form":
                called(tool, request["params"]["arguments"])
        elif "id" in request and "method" in request:
            send(id=request["id"], **answer(request))
            if tool == "write_then_exit":
                break
