"""A scripted model on loopback, as strict about history as the real providers are.

with ScriptedModel(call("shell", command="ls"), say("Two files.")) as model:
    ...  # point a client at `model.url`
assert "README.md" in model.requests[-1].results[0]
"""

from .replies import Failure, Reply, call, calls, chunk, chunks, cut, fail, hang, say, think
from .server import Request, ScriptedModel

__all__ = [
    "Failure",
    "Reply",
    "Request",
    "ScriptedModel",
    "call",
    "calls",
    "chunk",
    "chunks",
    "cut",
    "fail",
    "hang",
    "say",
    "think",
]
