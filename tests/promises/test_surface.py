import json
from copy import deepcopy
from typing import Annotated, Literal

import pytest
import typer
from fastapi import FastAPI
from pydantic import BaseModel, Field, create_model

from tests.promises import surface, tour
from tests.promises.breaks import Comparison, breaks
from tests.promises.releases import RELEASES, revision_of
from workyard.store.migrate import HEAD


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    return json.loads(json.dumps(surface.snapshots(tmp_path_factory.mktemp("home"))))


def recorded(release, part):
    return json.loads((release / f"{part}.json").read_text())


def test_nothing_that_a_release_made_public_is_broken(today):
    assert RELEASES
    for release in RELEASES:
        assert [
            each for part, now in today.items() for each in breaks(part, recorded(release, part), now)
        ] == []


def test_each_command_prints_the_model_that_it_printed(today, tmp_path):
    now = tour.printed(tmp_path / "tour")
    for release in RELEASES:
        assert breaks("printed", recorded(release, "printed"), now) == []
    lines = [f"workyard {line} " for line in (*now["--json"]["properties"], *tour.LEFT_OUT)]
    commands = [name for name, takes in today["cli"].items() if "--json" in takes.get("properties", ())]
    assert [name for name in commands if not any(line.startswith(f"{name} ") for line in lines)] == []


def test_events_grow_only_with_a_new_revision_so_that_older_programs_refuse_them(today):
    page = {"$ref": "#/components/schemas/EventPage"}
    for release in RELEASES:
        if revision_of(release) == HEAD:
            backwards = Comparison(today["openapi"], recorded(release, "openapi"), sent=False)
            assert [*backwards.of(page, page, "What is stored today")] == []


def test_breaks_of_todays_own_surface_are_found(today):
    def after(part, change):
        change(changed := deepcopy(today[part]))
        return " ".join(breaks(part, today[part], changed))

    def in_schema(name, change):
        return after("openapi", lambda api: change(api["components"]["schemas"][name]))

    def events(schema):
        return schema["properties"]["events"]["items"]["oneOf"]

    assert "GET /api/v1/me is gone" in after("openapi", lambda api: api["paths"].pop("/api/v1/me"))
    assert "seconds is gone" in in_schema("Evidence", lambda schema: schema["properties"].pop("seconds"))
    assert "text is gone" in in_schema("Drafted", lambda schema: schema["properties"].pop("text"))
    assert "can no longer be conversation_started" in in_schema("EventPage", lambda page: events(page).pop(0))
    assert "-C is gone" in after("cli", lambda cli: cli["workyard run"]["properties"].pop("-C"))
    assert "all is now required" in after("tools", lambda tools: tools["fs_edit"]["required"].append("all"))
    assert "height is gone" in after(
        "manifest", lambda schemas: schemas["workyard.toml"]["$defs"]["CardTable"]["properties"].pop("height")
    )
    assert "Client.stream is gone" in after("python", lambda names: names.pop("Client.stream"))
    assert "be 'WORKYARD_TOKEN'" in after(
        "cli", lambda cli: cli["variables"]["enum"].remove("WORKYARD_TOKEN")
    )
    assert "code is gone" in after(
        "outputs", lambda outputs: outputs["--json CodeShown"]["properties"].pop("code")
    )
    assert "status may now be missing" in after(
        "outputs", lambda outputs: outputs["run.ended data"]["required"].remove("status")
    )


class Cat(BaseModel):
    kind: Literal["cat"]


class Dog(BaseModel):
    kind: Literal["dog"]


def api(sends=(), gets=(), name="go"):
    """A real application's document, whose one route takes and gives these fields."""

    def go(body: create_model("Sent", **dict(sends))) -> create_model("Got", **dict(gets)): ...

    (app := FastAPI()).post("/go", operation_id=name)(go)
    return surface.without_words(app.openapi())


def limited(length):
    return Annotated[str, Field(max_length=length)]


@pytest.mark.parametrize(
    ("was", "now", "if_sent", "if_read"),
    [
        ({}, {"title": (str, "")}, None, None),
        ({}, {"title": str}, "title is now required", None),
        ({"title": str}, {"name": (str, "")}, "title is gone", "title is gone"),
        ({"a": str}, {"a": (str, "")}, None, "a may now be missing"),
        ({"a": str}, {"a": int}, "can no longer be string", "can no longer be string"),
        ({"a": str}, {"a": str | None}, None, "can now be null"),
        ({"a": int}, {"a": float}, None, "can no longer be integer"),
        ({"a": (int, 1)}, {"a": (int, 2)}, "no longer defaults to 1", None),
        ({"a": (dict, {"x": 1})}, {"a": (dict, {"x": 1, "y": 2})}, None, None),
        ({"a": (dict, {"x": 1})}, {"a": (dict, {"x": 2})}, "no longer defaults to", None),
        ({"a": Literal["x", "y"]}, {"a": Literal["x", "y", "z"]}, None, None),
        ({"a": Literal["x", "y"]}, {"a": Literal["x", "z"]}, "no longer be 'y'", "no longer be 'y'"),
        ({"a": str}, {"a": Literal["x", "y"]}, "is now one of a list", None),
        ({"a": limited(5)}, {"a": limited(9)}, None, None),
        ({"a": list[limited(9)]}, {"a": list[limited(5)]}, "tighter maxLength", None),
        ({"a": Cat}, {"a": Cat | Dog}, None, None),
        ({"a": dict[str, Cat | Dog]}, {"a": dict[str, Cat]}, "no longer be dog", "no longer be dog"),
    ],
)
def test_whether_a_change_is_a_break_depends_on_who_writes_the_value(was, now, if_sent, if_read):
    for side, expected in {"sends": if_sent, "gets": if_read}.items():
        found = breaks("openapi", api(**{side: was}), api(**{side: now}))
        assert expected in found[0] if expected else found == []


def test_operations_commands_and_functions_may_gain_only_what_is_optional():
    def old(path: str, guard: Literal["safe", "auto"] = "safe"): ...
    def grown(path: str, guard: Literal["safe", "auto", "off"] = "safe", wait: bool = False): ...
    def broken(path: str, name: str, guard: Literal["safe", "off"] = "off"): ...

    def command(function):
        (app := typer.Typer()).command()(function)
        return surface.command_line(app)

    def python(function):
        return {"f": surface.parameters_of(function)}

    assert breaks("cli", command(old), command(grown)) == breaks("python", python(old), python(grown)) == []
    assert breaks("cli", command(old), command(broken)) == [
        "workyard: #2 is now required",
        "workyard: --guard can no longer be 'auto'",
        "workyard: --guard no longer defaults to 'safe'",
    ]
    assert breaks("python", python(old), python(broken)) == [
        "f: #1 can no longer be 'guard'",
        "f: guard no longer defaults to 'safe'",
        "f: name is now required",
    ]
    assert breaks("openapi", api(), api(name="renamed")) == ["POST /go can no longer be 'go'"]
