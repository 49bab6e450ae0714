"""Each provider's list of models, and its way of refusing a key."""

from .replies import Json

WINDOW = 200_000


def answer(path: str, headers: dict[str, str], models: list[str], key: str | None) -> tuple[int, Json]:
    if path == "/v1beta/models":
        return _google(models, key in (None, headers.get("x-goog-api-key")))
    if path == "/v1/models" and "anthropic-version" in headers:
        return _anthropic(models, key in (None, headers.get("x-api-key")))
    if path not in ("/v1/models", "/v1/key"):
        return 404, {"error": {"message": f"No route {path}"}}
    given = headers.get("authorization", "").removeprefix("Bearer ")
    if key not in (None, given):
        return 401, {"error": {"message": f"Incorrect API key provided: {given}"}}
    if path == "/v1/key":
        return 200, {"data": {"label": "scripted"}}
    return 200, {"object": "list", "data": [{"id": name, "object": "model"} for name in models]}


def _anthropic(models: list[str], admitted: bool) -> tuple[int, Json]:
    if not admitted:
        return 401, {
            "type": "error",
            "error": {"type": "authentication_error", "message": "invalid x-api-key"},
        }
    data = [{"id": name, "display_name": name.title(), "max_input_tokens": WINDOW} for name in models]
    return 200, {"data": data, "has_more": False}


def _google(models: list[str], admitted: bool) -> tuple[int, Json]:
    if not admitted:
        return 400, {"error": {"message": "API key not valid.", "details": [{"reason": "API_KEY_INVALID"}]}}
    listed = [
        {
            "name": f"models/{name}",
            "displayName": name.title(),
            "inputTokenLimit": WINDOW,
            "supportedGenerationMethods": ["embedContent" if "embedding" in name else "generateContent"],
        }
        for name in models
    ]
    return 200, {"models": listed}
