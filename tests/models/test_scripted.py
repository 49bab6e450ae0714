"""Other tests rely on the scripted server to refuse a bad history, so this shows that it does."""

import httpx2
import pytest

from tests.support.scripted import ScriptedModel
from tests.support.scripted.dialect import seal

USER = {"role": "user", "content": "Hello"}
RESULT = {"role": "tool", "tool_call_id": "a", "content": ""}


def chat_call(arguments="{}"):
    return {
        "role": "assistant",
        "tool_calls": [{"id": "a", "function": {"name": "f", "arguments": arguments}}],
    }


def claude(**block):
    return {"role": "assistant", "content": [block]}


@pytest.mark.parametrize(
    ("route", "history", "fault"),
    [
        ("chat/completions", [chat_call()], "have no result"),
        ("chat/completions", [RESULT], "answers no call"),
        ("chat/completions", [chat_call(), RESULT, chat_call(), RESULT], "repeated"),
        ("chat/completions", [chat_call("{"), RESULT], "not JSON"),
        ("messages", [claude(type="text", text=" ")], "non-whitespace"),
        ("messages", [claude(type="tool_use", id="a.b", name="f", input={})], "pattern"),
        ("messages", [claude(type="tool_use", id="a", name="f", input={})], "have no result"),
        ("messages", [claude(type="thinking", thinking="Altered", signature=seal("Hmm"))], "signature"),
        ("responses", [{"type": "reasoning", "id": "rs_1"}], "encrypted content"),
        (
            "responses",
            [{"type": "reasoning", "id": "rs_1", "encrypted_content": seal("rs_1")}],
            "following item",
        ),
        ("responses", [{"type": "function_call_output", "call_id": "a", "output": ""}], "answers no call"),
    ],
)
def test_a_bad_history_is_refused(route, history, fault):
    body = {"input" if route == "responses" else "messages": [USER, *history, USER], "max_tokens": 10}
    with ScriptedModel() as model:
        assert httpx2.post(f"{model.url}/{route}", json=body, trust_env=False).status_code == 400
    assert fault in model.refused[0]
