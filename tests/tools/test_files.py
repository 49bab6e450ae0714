from base64 import b64decode

import pytest

from tests.support.folders import fill
from tests.support.scripted import call

PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="


def test_a_long_file_comes_numbered_and_says_how_to_go_on(yard):
    fill(yard.root, {"f": "".join(f"line {n}\n" for n in range(1, 2_501))})
    first, rest = yard.run(
        script=[call("fs_read", path="f"), call("fs_read", path="f", offset=2001, limit=None)]
    ).results
    assert first["text"].endswith("2000\tline 2000\n[Lines 1-2000 of 2500. Go on with offset=2001.]")
    assert rest["text"].endswith("2500\tline 2500")


@pytest.mark.parametrize(
    ("path", "told"),
    [("empty", "is empty"), ("blob", "binary file of 3 bytes"), (".", "sub/"), ("emtpy", "empty")],
)
def test_reading_what_is_not_lines_says_what_it_is(yard, path, told):
    fill(yard.root, {"empty": "", "blob": b"\0\1\2", "sub/f": ""})
    assert told in yard.run(script=[call("fs_read", path=path)]).results[0]["text"]


def test_images_reach_the_model_from_a_tool_and_from_the_person(yard):
    fill(yard.root, {"dot.png": b64decode(PNG)})
    yard.run("--attach", yard.root / "dot.png", script=[call("fs_read", path="dot.png")])
    assert [request.raw.count(PNG.encode()) for request in yard.model.requests] == [1, 2]


def test_an_edit_refuses_a_file_that_changed_since_it_was_read(yard):
    fill(yard.root, {"f": "a=1\r\nb=2\r\n"})
    read, edit = call("fs_read", path="f"), call("fs_edit", path="f", old="a=1\nb=2", new="a=3\nb=4")
    again = call("fs_edit", path="f", old="b=4", new="b=5")
    done = yard.run(script=[read, call("shell", command="printf c >> f"), edit, read, edit, again])

    assert done.outcomes == ["ok", "ok", "error", "ok", "ok", "ok"]
    assert "changed since you read it" in done.results[2]["text"]
    assert (yard.root / "f").read_bytes() == b"a=3\r\nb=5\r\nc"


def test_links_are_judged_by_where_they_lead(yard):
    fill(yard.folder, {"outside/secret": "CANARY"})
    (yard.root / "out").symlink_to(yard.folder / "outside")
    (yard.root / "dangling").symlink_to(yard.folder / "outside/new")
    (yard.root / "inward").symlink_to("real")
    script = [
        call("fs_read", path="out/secret"),
        call("fs_grep", pattern="CAN", path="out"),
        call("fs_edit", path="out/secret", old="CAN", new=""),
        call("fs_write", path="dangling", content="x"),
        call("fs_write", path="inward", content="x"),
        call("fs_grep", pattern="CAN"),
    ]
    done = yard.run("--guard", "auto", script=script)

    assert done.outcomes == ["refused"] * 4 + ["ok"] * 2
    assert "CANARY" not in done.out
    assert not (yard.folder / "outside/new").exists()
    assert (yard.root / "real").read_text() == "x"


def test_a_write_outside_asks_and_is_said_to_be_beyond_undo(yard):
    (extra := yard.folder / "extra").mkdir()
    waiting = yard.run("--add-dir", extra, script=[call("fs_write", path=f"{extra}/f", content="x")])
    yard("approve", waiting.decision["decision"])
    assert yard.resume(waiting.conversation).ending["evidence"]["changes"]["uncovered"] == [
        f"{extra}/f (outside the workspace)"
    ]


def test_read_only_access_holds_for_tools_and_commands(yard):
    script = [call("fs_write", path="a", content="x"), call("shell", command="touch b")]
    assert yard.run("--access", "read-only", "--guard", "auto", script=script).outcomes == [
        "refused",
        "error",
    ]
    assert not any(yard.root.iterdir())


def test_a_folders_name_is_not_taken_for_a_files(yard):
    assert yard.run(script=[call("fs_write", path="docs/", content="")]).outcomes == ["error"]
    assert list(yard.root.iterdir()) == []


def test_a_file_that_is_written_anew_keeps_what_reading_it_did_not_show(yard):
    fill(yard.root, {"run.ps1": b"\xef\xbb\xbfa\r\nb\r\n", "old.txt": b"caf\xe9\n"})
    done = yard.run(
        script=[
            call("fs_write", path="run.ps1", content="a\nc\n"),
            call("fs_write", path="old.txt", content="caf\ufffd\nmore\n"),
        ]
    )
    assert (yard.root / "run.ps1").read_bytes() == b"\xef\xbb\xbfa\r\nc\r\n"
    assert done.results[0]["text"] == "Replaced run.ps1 (+1 -1 lines)."
    assert (done.outcomes[1], (yard.root / "old.txt").read_bytes()) == ("error", b"caf\xe9\n")


def test_one_byte_is_counted_in_the_singular(yard):
    (yard.root / "blob").write_bytes(b"\0")
    [result] = yard.run(script=[call("fs_read", path="blob")]).results
    assert result["text"].startswith("blob is a binary file of 1 byte.")
