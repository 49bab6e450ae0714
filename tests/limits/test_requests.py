"""Each bound in the OpenAPI document holds."""

import re

from tests.limits.test_page import TESTED, stated
from tests.support.schemas import inputs, operations
from tests.support.team import refused


async def test_a_field_just_past_its_bound_is_refused_with_that_bound(team, monkeypatch):
    monkeypatch.setattr("workyard.server.bodies._MAX_FAULTS_TOLD", 10_000)
    document, tried, bound = team.api.openapi(), set(), None

    def just_past(schema):
        nonlocal bound
        if id(schema) in tried:
            return
        tried.add(id(schema))
        if bound := schema.get("maxLength"):
            yield "a" * (bound + 1)
        elif bound := schema.get("maxItems"):
            yield [1 if schema["items"].get("type") == "integer" else "a"] * (bound + 1)
        elif bound := int(schema.get("maximum", 0)):
            yield bound * 2

    refusals = []
    for method, path, declared in operations(document):
        for place, value in inputs(document, declared, just_past):
            address = re.sub(
                r"\{(\w+)\}",
                lambda name, at=(value if place == "path" else {}): str(at.get(name[1], 1)),
                path,
            )
            sent = {"query": {"params": value}, "body": {"json": value}, "path": {}}[place]
            error = refused(await team.owner.request(method, f"http://localhost{address}", **sent), 400)
            assert re.search(f"(at most|equal to) {bound}\\b", error), (path, str(value)[:80], error[:300])
            refusals.append(bound)
    assert len(refusals) > 100
    [limits] = TESTED["limits/test_requests.py"].values()
    assert {number for module, name, number in stated() if f"{module}.{name}" in limits} <= {*refusals}


async def test_json_too_deep_to_parse_is_refused(team):
    deep = {"content": "[" * 100_000 + "]" * 100_000, "headers": {"Content-Type": "application/json"}}
    assert "body" in refused(await team.owner.post("/projects", **deep), 400)


async def test_an_empty_id_is_not_taken_for_none(team):
    assert "agent" in refused(await team.owner.patch("/workflows/wf_1", json={"agent": ""}), 400)
