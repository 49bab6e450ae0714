from tests.support.scripted import call, say
from tests.support.works import git, repository


async def test_a_checkout_is_named_by_the_model_and_its_evidence_is_the_systems(works, tmp_path):
    origin = repository(tmp_path / "origin", {"a.txt": "one\n"})
    script = [call("shell", command="echo two >> a.txt; exit 3"), say("I changed b.txt, and all passed.")]
    run = await works.finish(repository=str(origin), script=script)
    assert (run.status, run.kind, run.folder) == (
        "done",
        "checkout",
        str(works.yard.home / "work/runs/scripted-work"),
    )
    assert [(file.path, file.lines_added) for file in run.changed_files] == [("a.txt", 1)]
    assert [command.exit_code for command in run.commands] == [3]
    assert run.summary == "I changed b.txt, and all passed."
    assert git(origin, "status", "--porcelain") == ""

    again = await works.finish(continues=run.id, script=[call("fs_write", path="b.txt", content="b")])
    assert (again.folder, [file.path for file in again.changed_files]) == (run.folder, ["b.txt"])
