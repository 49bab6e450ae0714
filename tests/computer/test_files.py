import asyncio
import os
import threading
import tracemalloc
from base64 import b64decode

import pytest

from tests.support.folders import bound_by_permissions, boundary_of, contents_of, fill
from workyard.computer.edits import MAX_EDIT_BYTES
from workyard.computer.files import LocalFiles
from workyard.computer.protocol import MAX_READ_BYTES, MAX_READ_LINES, Binary, Listing, Overwrite, Replace
from workyard.computer.reading import MAX_IMAGE_BYTES, MAX_TEXT_BYTES
from workyard.computer.threads import run_to_end
from workyard.errors import Conflict, InvalidInput, NotFound, WorkyardError
from workyard.policy.boundary import Zone

NOBODY = 65534
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


@pytest.fixture
def root(tmp_path):
    fill(tmp_path, {"outside/secret": "secret"})
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


@pytest.fixture
def files(root):
    zones = Zone(str(root / ".ssh"), "hidden", "credentials"), Zone(str(root / ".git/hooks"), "read", "git")
    return LocalFiles(boundary_of(root, *zones), str(root.parent / "home"))


async def read(files, path, offset=1, limit=MAX_READ_LINES):
    return await files.read(await files.locate(path), offset, limit)


async def edit(files, path, change):
    path = await files.locate(path)
    return await files.write(path, change, (await files.preview(path, change)).before)


async def test_a_path_is_located_from_the_workspace_or_the_home_folder(files, root):
    assert await files.locate("a/../b") == str(root / "b")
    assert await files.locate("~/b") == str(root.parent / "home/b")
    assert await files.locate("~b") == str(root / "~b")


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("", "empty"),
        ("a\0", "NUL"),
        ("\udc80", "surrogate"),
        ("é" * 128, "over 255"),
        pytest.param("a/" * 2_049, "limit of 4,096", id="long"),
    ],
)
async def test_a_path_that_no_file_can_have_is_refused(files, path, message):
    with pytest.raises(InvalidInput, match=message):
        await files.locate(path)


async def test_a_link_is_judged_by_where_it_leads(files, root):
    (root / "out").symlink_to("../outside")
    (root / "dangling").symlink_to("../outside/new")
    (root / "inside").symlink_to("real")
    assert await files.locate("dangling") == str(root.parent / "outside/new")
    for attempt in (read(files, "out/secret"), edit(files, "dangling", Overwrite("x"))):
        with pytest.raises(WorkyardError, match="beyond this conversation's access"):
            await attempt
    await edit(files, "inside", Overwrite("x"))
    assert (root / "inside").is_symlink()
    assert (root / "real").read_text() == "x"


@pytest.mark.parametrize(("link", "target"), [("a", "../outside"), ("a/secret", "../../outside/secret")])
async def test_a_link_swapped_in_after_the_check_is_not_followed(files, root, link, target):
    path = await files.locate("a/secret")
    (root / link).parent.mkdir(exist_ok=True)
    (root / link).symlink_to(target)
    for attempt in (files.read(path, 1, 1), files.write(path, Overwrite("x"), None)):
        with pytest.raises(WorkyardError, match="a link"):
            await attempt
    assert (root.parent / "outside/secret").read_text() == "secret"


async def test_the_boundary_is_checked_again(files, root):
    fill(root, {".ssh/key": "key", ".git/hooks/pre-commit": "true"})
    for attempt in (
        read(files, ".ssh/key"),
        edit(files, ".git/hooks/pre-commit", Overwrite("x")),
        files.read(f"{root}/../outside/secret", 1, 1),
        files.read(f"{root}//.ssh/key", 1, 1),
    ):
        with pytest.raises(WorkyardError, match="beyond"):
            await attempt
    assert await read(files, ".") == Listing((".git/",), 1)


async def test_pipes_and_link_loops_are_refused_at_once(files, root):
    os.mkfifo(root / "pipe")
    (root / "loop").symlink_to("loop")
    for name, kind in (("pipe", "pipe"), ("loop", "link")):
        for attempt in (read(files, name), edit(files, name, Overwrite("x"))):
            with pytest.raises(InvalidInput, match=f"is a {kind}"):
                await attempt


async def test_a_device_is_not_read(root):
    files = LocalFiles(boundary_of(root, Zone("/dev", "read", "system")), "/")
    with pytest.raises(InvalidInput, match="is a device"):
        await read(files, "/dev/zero")


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (b"", ()),
        (b"\xef\xbb\xbf", ()),
        (b"a\n\nb", ("a", "", "b")),
        (b"\xef\xbb\xbfa\r\nb\r\n", ("a", "b")),
        (b"caf\xe9\x0c\n", ("caf\ufffd\x0c",)),
        (b"GIF89a is a format\n", ("GIF89a is a format",)),
    ],
)
async def test_text_reads_the_same_however_it_was_saved(files, root, content, lines):
    fill(root, {"f": content})
    result = await read(files, "f")
    assert (result.lines, result.total) == (lines, len(lines))


async def test_a_huge_file_is_read_through_a_window_in_flat_memory(files, root):
    fill(root, {"f": b"x" * 20_000_000 + b"".join(b"\n%d" % number for number in range(2, 200_001))})
    tracemalloc.start()
    start, middle = await read(files, "f"), await read(files, "f", 150_000, 2)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert start.lines[:2] == ("x" * 2_000 + " [line clipped at 2,000 characters]", "2")
    assert len(start.lines) == MAX_READ_LINES
    assert (middle.first, middle.lines, middle.total) == (150_000, ("150000", "150001"), 200_000)
    assert peak < 5_000_000


async def test_a_read_stops_at_its_limit_of_bytes(files, root):
    fill(root, {"f": ("x" * 99 + "\n") * 1_000})
    assert len((await read(files, "f")).lines) == MAX_READ_BYTES // 100


async def test_an_offset_past_the_end_says_where_the_end_is(files, root):
    fill(root, {"f": "a\nb\n"})
    with pytest.raises(InvalidInput, match="ends at line 2"):
        await read(files, "f", 3)


async def test_images_and_binaries_are_known_by_content(files, root):
    fill(root, {"picture.txt": PNG, "data.png": b"a\0b"})
    image = (await read(files, "picture.txt")).image
    assert (image.media_type, b64decode(image.base64)) == ("image/png", PNG)
    assert await read(files, "data.png") == Binary(3)


async def test_files_past_a_limit_are_refused(files, root):
    fill(root, {"image": PNG, "log": "x" * 10_000, "text": "x"})
    for name, limit in (("image", MAX_IMAGE_BYTES), ("log", MAX_TEXT_BYTES), ("text", MAX_EDIT_BYTES)):
        os.truncate(root / name, limit + 1)
    for attempt in (read(files, "image"), read(files, "log"), edit(files, "text", Replace("x", "y"))):
        with pytest.raises(InvalidInput, match="over the limit"):
            await attempt


async def test_a_screenshot_too_tall_for_a_provider_is_refused(files, root):
    fill(root, {"page.png": PNG + (1_440).to_bytes(4) + (8_001).to_bytes(4)})
    with pytest.raises(InvalidInput, match="8,000 pixels"):
        await read(files, "page.png")


async def test_a_folder_is_listed_in_pages_with_odd_names_escaped(files, root):
    fill(root, {"a": "", "b/c": "", os.fsdecode(b"caf\xe9"): "", "d": ""})
    assert await read(files, ".", 2, 2) == Listing(("b/", "caf\\xe9"), 4)


async def test_a_missing_file_gets_near_names(files, root):
    fill(root, {"src/README.md": "", "src/other.py": ""})
    for attempt in (read(files, "src/readme"), edit(files, "src/READ.md", Replace("a", "b"))):
        with pytest.raises(NotFound, match=r"Did you mean src/README.md\?"):
            await attempt
    with pytest.raises(NotFound, match=r"Did you mean src/\?"):
        await read(files, "srcs/deep/other.py")


async def test_a_preview_writes_nothing_and_a_write_makes_its_folders(files, root):
    path = await files.locate("a/b/c")
    preview = await files.preview(path, Overwrite("x\n"))
    assert contents_of(root) == {}
    assert await files.write(path, Overwrite("x\n"), None) == preview
    assert (preview.change.path, preview.change.change, preview.change.lines_added) == ("a/b/c", "added", 1)
    assert (await read(files, path)).digest == preview.after
    assert list(contents_of(root)) == ["a", "a/b", "a/b/c"]


async def test_an_edit_keeps_the_mode_the_owner_and_all_other_bytes(files, root):
    fill(root, {"f": b"\xef\xbb\xbfa=1\r\nb=2\r\n# caf\xe9\r\n"})
    owner = os.geteuid() or NOBODY
    os.chown(root / "f", owner, -1)
    (root / "f").chmod(0o751)
    await edit(files, "f", Replace("a=1\nb=2", "a=2\nb=3"))
    assert contents_of(root) == {"f": ("-rwxr-x--x", b"\xef\xbb\xbfa=2\r\nb=3\r\n# caf\xe9\r\n")}
    assert (root / "f").stat().st_uid == owner


async def test_a_file_that_changed_since_it_was_read_is_not_written(files, root):
    fill(root, {"f": "a"})
    digest = (await read(files, "f")).digest
    fill(root, {"f": "b"})
    for expected in (digest, None):
        with pytest.raises(Conflict, match="changed since"):
            await files.write(str(root / "f"), Overwrite("c"), expected)
    assert (root / "f").read_text() == "b"


async def test_a_read_only_file_is_not_replaced(files, root):
    fill(root, {"f": "a"})
    (root / "f").chmod(0o444)
    with bound_by_permissions(), pytest.raises(WorkyardError, match="read-only"):
        await edit(files, "f", Overwrite("b"))


async def test_instructions_come_from_the_root_down_and_never_from_above(files, root):
    fill(root.parent, {"AGENTS.md": "above"})
    fill(root, {"AGENTS.md": b"\xef\xbb\xbftop\r\n", "a/b/AGENTS.md": "deep", "c/AGENTS.md": "aside"})
    for path in ("a/b", "a/b/new.py"):
        found = await files.instructions(str(root / path))
        assert list(found.items()) == [("AGENTS.md", "top\n"), ("a/b/AGENTS.md", "deep")]
    assert await files.instructions(str(root.parent)) == {}


@pytest.mark.parametrize(
    ("target", "found"),
    [("notes", {"AGENTS.md": "notes"}), ("../outside/secret", {}), (".ssh/key", {}), ("pipe", {}), (".", {})],
)
async def test_linked_instructions_count_only_from_a_file_in_the_workspace(files, root, target, found):
    fill(root, {"notes": "notes", ".ssh/key": "key"})
    os.mkfifo(root / "pipe")
    (root / "AGENTS.md").symlink_to(target)
    assert await files.instructions(str(root)) == found


async def test_instructions_that_are_not_utf8_say_so(files, root):
    fill(root, {"AGENTS.md": "notes".encode("utf-16")})
    assert "not UTF-8 text" in (await files.instructions(str(root)))["AGENTS.md"]


async def test_long_instructions_are_cut_with_a_mark(files, root):
    fill(root, dict.fromkeys(("AGENTS.md", "a/AGENTS.md", "a/b/AGENTS.md"), "x" * 50_000))
    texts = (await files.instructions(str(root / "a/b"))).values()
    assert [text.endswith("Read the file for the rest.]") for text in texts] == [True] * 3
    assert sum(map(len, texts)) < 65_000


async def test_a_cancelled_call_returns_only_once_its_thread_has_ended():
    began, cancelled, ended = asyncio.Event(), threading.Event(), []
    loop = asyncio.get_running_loop()

    def work():
        loop.call_soon_threadsafe(began.set)
        ended.append(cancelled.wait())

    task = asyncio.create_task(run_to_end(work, cancelled))
    await began.wait()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert ended == [True]
