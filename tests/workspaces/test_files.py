import os
from pathlib import Path

import pytest

from tests.support.folders import fill
from workyard.computer.visiting import visit
from workyard.errors import Conflict, InvalidInput, NotFound, TooLarge, WorkyardError
from workyard.workspaces import files
from workyard.workspaces.choosing import NewWorkspace, create_workspace
from workyard.workspaces.files import download_file, list_files, upload_file

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


@pytest.fixture
async def workspace(office):
    agent = await office.agent(office.member, shared=True)
    return await create_workspace(office, office.member, agent.id, NewWorkspace())


@pytest.fixture
def root(workspace):
    return Path(workspace.root)


@pytest.fixture
def mine(office, workspace):
    return office, office.member, workspace.id


async def test_a_folder_is_listed_with_its_subfolders_first(mine, root, monkeypatch):
    fill(root, {"b.txt": "bb", "A.txt": "", "src/deep/c": "", os.fsdecode(b"caf\xe9"): ""})
    (root / "link").symlink_to("src")
    os.mkfifo(root / "pipe")
    listed = (await list_files(*mine)).entries
    assert [(entry.path, entry.kind) for entry in listed] == [
        ("src", "folder"),
        ("A.txt", "file"),
        ("b.txt", "file"),
        ("caf\\xe9", "file"),
        ("link", "link"),
        ("pipe", "other"),
    ]
    assert listed[2].bytes == 2
    assert [entry.path for entry in (await list_files(*mine, "link")).entries] == ["src/deep"]
    monkeypatch.setattr(files, "MAX_ENTRIES", 2)
    cut = await list_files(*mine)
    assert (len(cut.entries), cut.total) == (2, 6)


@pytest.mark.parametrize("content", [b"\xef\xbb\xbfa\r\nb", b"", b"<svg onload='x'/>", PNG])
async def test_a_download_keeps_the_bytes_and_is_a_picture_only_if_they_are(mine, content):
    await upload_file(*mine, "new folder/naïve.png", content)
    blob = await download_file(*mine, "new folder/naïve.png")
    assert (blob.content, blob.name) == (content, "naïve.png")
    assert blob.media_type == ("image/png" if content == PNG else "application/octet-stream")


async def test_transfers_past_their_limits_are_refused(mine, root):
    (root / "huge").touch()
    os.truncate(root / "huge", files.MAX_DOWNLOAD_BYTES + 1)
    with pytest.raises(TooLarge, match="100 MB"):
        await download_file(*mine, "huge")
    with pytest.raises(TooLarge, match="25 MB"):
        await upload_file(*mine, "big", bytes(files.MAX_UPLOAD_BYTES + 1))


async def test_an_upload_overwrites_only_when_asked_and_keeps_the_mode(office, mine, root):
    fill(root, {"run.sh": "old"})
    (root / "run.sh").chmod(0o755)
    with pytest.raises(Conflict, match="already exists"):
        await upload_file(*mine, "run.sh", b"new")
    assert (root / "run.sh").read_text() == "old"
    await upload_file(*mine, "run.sh", b"new", overwrite=True)
    assert ((root / "run.sh").read_text(), (root / "run.sh").stat().st_mode & 0o777) == ("new", 0o755)
    assert (await office.trail())[-1] == ("file.uploaded", "run.sh in New workspace")


async def test_an_upload_does_not_land_in_the_middle_of_an_agents_change(office, mine, root, monkeypatch):
    monkeypatch.setattr(files, "BUSY_SECONDS", 0.05)
    async with (
        await visit(str(root), home=office.settings.home, environ=office.environ)
    ).snapshots.exclusive():
        with pytest.raises(Conflict, match="An agent is changing"):
            await upload_file(*mine, "a", b"")
    assert list(root.iterdir()) == []


@pytest.mark.parametrize("path", ["../x", "out/secret", "secret", "dangling", "state/workyard.db"])
async def test_no_path_or_link_leads_out_of_the_workspace(office, mine, root, path):
    fill(office.user_home, {"secret": "secret"})
    targets = {"out": office.user_home, "secret": office.user_home / "secret", "state": office.settings.state}
    for name, target in (targets | {"dangling": office.user_home / "new"}).items():
        (root / name).symlink_to(target)
    for attempt in (
        *(operation(*mine, path) for operation in (list_files, download_file)),
        upload_file(*mine, path, b"planted", overwrite=True),
    ):
        with pytest.raises(InvalidInput, match="leads out of the workspace"):
            await attempt
    assert [(file.name, file.read_text()) for file in office.user_home.iterdir()] == [("secret", "secret")]


async def test_what_is_not_a_file_gets_a_clear_error(mine, root):
    fill(root, {"folder/file": ""})
    os.mkfifo(root / "pipe")
    causes = {"pipe": "is a pipe", "folder": "is a folder", "": "is a folder", "a\0": "NUL"}
    for path, cause in (causes | {"folder/file/x": "is a file or a link"}).items():
        for attempt in download_file(*mine, path), upload_file(*mine, path, b"", overwrite=True):
            with pytest.raises(WorkyardError, match=cause):
                await attempt
    with pytest.raises(InvalidInput, match="Add the file's name"):
        await upload_file(*mine, "new/", b"")
    for path in "missing", "/etc/passwd", "~/secret":
        with pytest.raises(NotFound, match="does not exist"):
            await download_file(*mine, path)


async def test_files_are_for_the_owner_and_admins(office, workspace):
    await upload_file(office, office.admin, workspace.id, "a", b"a")
    for caller in office.colleague, office.manager, office.viewer, office.stranger:
        theirs = office, caller, workspace.id
        for attempt in list_files(*theirs), download_file(*theirs, "a"), upload_file(*theirs, "b", b""):
            with pytest.raises(NotFound, match="no such workspace"):
                await attempt


async def test_credentials_stay_hidden_and_gits_files_read_only_in_a_host_folder(office, workspace):
    fill(office.user_home, {".ssh/id_ed25519": "key", ".git/HEAD": "ref: refs/heads/main\n", "a": ""})
    for folder in "objects", "refs":
        (office.user_home / ".git" / folder).mkdir()
    home = await create_workspace(office, office.operator, workspace.agent, NewWorkspace(folder="~"))
    theirs = office, office.operator, home.id
    assert [entry.name for entry in (await list_files(*theirs)).entries] == [".git", "a"]
    for attempt in download_file(*theirs, ".ssh/id_ed25519"), upload_file(*theirs, ".git/hooks/x", b""):
        with pytest.raises(InvalidInput, match="is protected"):
            await attempt
