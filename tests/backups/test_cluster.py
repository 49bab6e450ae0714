from pathlib import Path

import pytest

from tests.support import postgres
from tests.support.cluster import Cluster
from tests.support.postgres import on_postgres
from tests.support.scripted import call, say
from tests.support.yard import eventually

HELD = "echo began >> count; touch begun; until [ -e go ]; do sleep 0.05; done"


def reply(request):
    if request.results:
        return say("Done")
    return call("shell", command=HELD if "Hold" in request.text else "echo made > made")


@on_postgres
@pytest.mark.thorough
@pytest.mark.parametrize("home", ["data", "elsewhere"])
def test_a_server_and_its_workers_are_backed_up_at_work_and_go_on_from_the_backup(yard, home):
    yard.model.then(*[reply] * 20)
    file = yard.folder / "backup.tar.gz"

    with Cluster(yard) as cluster:
        server = cluster.server("--no-runs")
        cluster.set_queue(slots=1)
        cluster.worker()
        done = cluster.ended(cluster.assign("Make"))
        held = [cluster.assign("Hold here")]
        cluster.worker("builder")
        held.append(cluster.assign("Hold there", computer="builder"))
        marks = [Path(eventually(lambda run=run: cluster.run(run)["folder"]), "begun") for run in held]
        eventually(lambda: all(mark.exists() for mark in marks))
        queued = cluster.assign("Make later")

        taken = yard("backup", file, "--json")
        assert (taken.code, taken.json["left_out"]) == (0, [])
        for mark in marks:
            mark.with_name("go").touch()
        assert {cluster.ended(run)["status"] for run in (*held, queued)} == {"done"}
        server.stop()
        yard.env["WORKYARD_DATABASE_URL"] = postgres.fresh("template0")
        assert "Workyard is running" in yard("restore", file).err, "a worker still has the folder"

    asked, yard.home = len(yard.model.requests), yard.folder / home
    yard.env["WORKYARD_HOME"] = str(yard.home)
    restored = yard("restore", file, "--json").json
    assert (sorted(restored["stopped"]), len(restored["paused"])) == (sorted(held), 1)

    with Cluster(yard) as cluster:
        cluster.first = server
        cluster.first = cluster.server("--no-runs")
        cluster.worker()
        cluster.worker("builder")
        assert [cluster.ended(run)["status"] for run in held] == ["stopped"] * 2
        assert (cluster.run(queued)["status"], len(yard.model.requests)) == ("queued", asked)
        assert len(cluster.runs_by_process()) == 3
        [made] = cluster.owner.ok("GET", f"/runs/{done['id']}/changes")["files"]
        assert made["path"] == "made"

        cluster.set_queue(paused=False)
        for run in (queued, cluster.assign("Make there", computer="builder")):
            assert cluster.ended(run)["status"] == "done"
        folders = [Path(cluster.run(run)["folder"]) for run in held]
        assert [(folder / "count").read_text() for folder in folders] == ["began\n"] * 2
        assert [folder.is_relative_to(yard.home) for folder in folders] == [True, False]
