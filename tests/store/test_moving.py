from contextlib import closing

import pytest

from tests.support import postgres
from tests.support.scripted import call, say
from workyard.store.database import Database


@pytest.fixture
def url(yard):
    """Of an empty database. The yard is not on it yet."""
    yard.env["WORKYARD_DATABASE_URL"] = None
    return postgres.fresh("template0")


def test_an_installation_moves_whole_and_goes_on_where_it_was(yard, url):
    done = yard.run(prompt="Café 東京\0", script=[call("fs_write", path="a", content="1"), say("Rounded")])
    waiting = yard.run("--guard", "safe", script=[call("fs_write", path="b", content="2")])
    yard("agents", "create", "helper")
    yard("tasks", "create", "Plan it")
    leap_days = "0 9 29 2 *"  # so that no listed time passes during the test
    yard("workflows", "create", "Rare", "--cron", leap_days, "--tz", "UTC", "--prompt", "Look")
    (package := yard.folder / "kit/skills/greet").mkdir(parents=True)
    (package / "SKILL.md").write_text("---\nname: greet\ndescription: Greets\n---\nSay hello")
    (package / "logo.bin").write_bytes(bytes(range(256)))
    (yard.folder / "kit/workyard.toml").write_text('name = "kit"\nskills = ["skills/greet"]')
    assert yard("packages", "add", yard.folder / "kit").code == 0
    yard.sql("INSERT INTO layouts SELECT id, created_by, '5' FROM agents")

    def everything():
        lists = [(noun, "list") for noun in ("conversations", "agents", "tasks", "workflows", "packages")]
        searches = [("conversations", "list", "--search", typed) for typed in ("cafe", "東京", "round")]
        listed = [yard(*command, "--json").json for command in [*lists, *searches, ("decisions",)]]
        assert all(listed)
        return listed, yard.log(done.conversation).events

    before = everything()
    yard.env["WORKYARD_DATABASE_URL"] = url
    assert "Bring it along with `workyard database move`" in yard("decisions").err
    moved = yard.move_database("--json")
    assert (moved.code, moved.err) == (0, "")
    assert moved.json["rows"] > len(before[1])
    assert "canary" not in moved.out
    assert everything() == before

    assert yard("approve", waiting.decision["decision"]).code == 0
    yard.model.then(say("Done"))
    assert yard.resume(waiting.conversation).outcomes == ["ok"]
    assert yard.run(script=[say("A new one")]).code == yard("undo", done.conversation, "--yes").code == 0
    assert [path.name for path in yard.root.iterdir()] == ["b"]

    assert "is in PostgreSQL" in yard("database", "move").err
    yard.env["WORKYARD_DATABASE_URL"] = None
    assert "Set WORKYARD_DATABASE_URL to it" in yard("decisions").err
    (yard.home / "state/workyard.postgres").unlink()
    assert len(yard("conversations", "list", "--json").json) == 2


@pytest.mark.thorough
def test_a_move_that_cannot_be_whole_moves_nothing(yard):
    url, yard.env["WORKYARD_DATABASE_URL"] = postgres.fresh(), None

    def refusal(to=url):
        yard.env["WORKYARD_DATABASE_URL"] = to
        refused = yard.move_database()
        yard.env["WORKYARD_DATABASE_URL"] = None
        assert refused.code
        return refused.err

    assert "Set WORKYARD_DATABASE_URL" in refusal(to=None)
    assert "There is no" in refusal()
    yard("decisions")
    with closing(Database(yard.home / "state/workyard.db")):
        assert "Stop the server" in refusal()

    yard.sql("INSERT INTO run_tags VALUES ('no such run', 'tag')")
    assert 'on table "run_tags"' in refusal()
    yard.sql("DELETE FROM run_tags")
    yard.sql("ALTER TABLE run_tags RENAME TO lost")
    assert "workyard.db: no such table" in refusal()
    yard.sql("ALTER TABLE lost RENAME TO run_tags")
    assert postgres.sql(url, "SELECT * FROM people") == []

    postgres.sql(url, "ALTER TABLE people ALTER created_at TYPE timestamp(0)")
    assert "people did not arrive as it was sent" in refusal()
    postgres.sql(url, "INSERT INTO people (id, name, operator, created_at) VALUES ('p', 'P', true, now())")
    assert "holds an installation already" in refusal()
    assert yard("agents", "list", "--json").json[0]["name"] == "assistant"
