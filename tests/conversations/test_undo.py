import os

from tests.support.folders import contents_of, fill
from tests.support.scripted import call


def test_undo_previews_restores_and_can_itself_be_undone(yard):
    fill(yard.root, {"kept": "1\n", "gone/deep": b"\xff\x00"})
    before = contents_of(yard.root)
    script = [
        call("fs_edit", path="kept", old="1", new="2"),
        call("shell", command="rm -r gone; ln -s kept link"),
    ]
    conversation = yard.run(script=script).conversation
    after = contents_of(yard.root)

    preview = yard("undo", conversation)
    assert (preview.code, "+1" in preview.out, "--yes" in preview.err) == (2, True, True)
    assert contents_of(yard.root) == after

    assert yard("undo", conversation, "--yes", "--json").json["applied"]
    assert contents_of(yard.root) == before
    assert yard("undo", conversation, "--yes", "--json").json["redo"]
    assert contents_of(yard.root) == after


def test_undo_takes_back_one_turn_and_leaves_what_people_did_meanwhile(yard):
    def person_works_too(request):
        fill(yard.root, {"theirs": "x"})
        return call("shell", command="touch two")

    conversation = yard.run(script=[call("shell", command="touch one")]).conversation
    yard.run("--continue", conversation, script=[call("shell", command="touch three"), person_works_too])

    yard("undo", conversation, "--yes")
    assert sorted(contents_of(yard.root)) == ["one", "theirs"]
    yard("undo", conversation, "--yes", "--turn", 1)
    assert sorted(contents_of(yard.root)) == ["theirs"]


def test_undo_stops_to_say_that_someone_has_changed_a_file_since(yard):
    conversation = yard.run(script=[call("shell", command="touch a b")]).conversation
    fill(yard.root, {"b": "mine"})

    stopped = yard("undo", conversation, "--yes")
    assert (stopped.code, "  b\n" in stopped.err, sorted(contents_of(yard.root))) == (1, True, ["a", "b"])
    assert yard("undo", conversation, "--yes", "--skip-conflicts").code == 0
    assert sorted(contents_of(yard.root)) == ["b"]


def test_with_nothing_to_undo_it_says_so(yard):
    assert "nothing to take back" in yard("undo", yard.run().conversation, "--yes").err


def test_cleaning_keeps_what_undo_needs_and_deleting_frees_the_rest(yard):
    def size():
        return sum(path.stat().st_size for path in (yard.home / "state/snapshots").rglob("*"))

    fill(yard.root, {"big": os.urandom(2_000_000), "small": "s"})
    first = yard.run(script=[call("shell", command="rm big")]).conversation
    second = yard.run(script=[call("shell", command="rm small")]).conversation
    assert yard("clean").code == 0
    assert size() > 2_000_000

    assert yard("conversations", "delete", first, "--yes").code == 0
    assert size() < 500_000
    assert not (yard.home / "work/conversations" / first).exists()
    assert yard("undo", second, "--yes").code == 0
    assert sorted(contents_of(yard.root)) == ["small"]


def test_undo_reaches_past_the_last_turn_only_when_told_to(yard):
    conversation = yard.run(script=[call("shell", command="touch a")]).conversation
    yard.run("--continue", conversation)
    assert "--turn 1" in yard("undo", conversation, "--yes").err
    assert sorted(contents_of(yard.root)) == ["a"]


def test_what_a_job_changes_while_it_is_waited_for_is_undone_and_the_rest_is_disclaimed(yard):
    fill(yard.root, {"keep": "x"})
    job = call("shell", command="until rm go; do sleep 0.05; done; rm keep", background=True)
    with yard.process(script=[job, call("shell_job", job=1, wait_s=60)]) as running:
        assert [running.until("tool_started")["tool"] for _ in range(2)] == ["shell", "shell_job"]
        (yard.root / "go").touch()
        done = running.end()
    assert done.ending["evidence"]["changes"]["uncovered"] == ["what background job 1 changes between calls"]
    yard("undo", done.conversation, "--yes")
    assert sorted(contents_of(yard.root)) == ["keep"]
