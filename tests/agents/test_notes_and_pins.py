import pytest
from sqlalchemy import func, select

from workyard.agents.context_tables import notes, pins
from workyard.agents.notes import (
    MAX_NOTE_CHARS,
    MAX_NOTES,
    NoteText,
    add_note,
    list_notes,
    notes_for_prompt,
    remove_note,
    set_note,
)
from workyard.agents.pins import MAX_PIN_BYTES, MAX_PINS, add_pin, list_pins, pins_for_prompt, remove_pin
from workyard.agents.roster import remove_agent
from workyard.errors import Conflict, InvalidInput, NotFound, TooLarge, WorkyardError
from workyard.workspaces.files import upload_file
from workyard.workspaces.pinning import WorkspaceFile, pin_file
from workyard.workspaces.records import default_workspace

SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
CLEAN = "# Café\n\n“Prices” are in €.\n"


@pytest.fixture
async def agent(office):
    return (await office.agent(office.member, shared=True)).id


async def pinned(office, agent):
    return await office.database.read(lambda db: pins_for_prompt(db, agent))


async def test_notes_are_one_persons_alone_whatever_anothers_role(office, agent):
    note = await add_note(office, office.colleague, agent, NoteText(text="Likes\r\n\n# tabs "))
    assert note.text == "Likes # tabs"
    for other in (office.member, office.owner, office.operator):
        assert await list_notes(office, other, agent) == []
        with pytest.raises(NotFound):
            await set_note(office, other, agent, note.id, NoteText(text="Mine"))
        with pytest.raises(NotFound):
            await remove_note(office, other, agent, note.id)
    assert await office.database.read(lambda db: notes_for_prompt(db, agent, "member")) == ""

    await set_note(office, office.colleague, agent, note.id, NoteText(text="Likes spaces"))
    prompt = await office.database.read(lambda db: notes_for_prompt(db, agent, "colleague"))
    assert prompt.endswith(f"\n- {note.id}: Likes spaces")
    await remove_note(office, office.colleague, agent, note.id)
    assert await list_notes(office, office.colleague, agent) == []


async def test_a_note_is_refused_past_the_limits_or_with_a_secret(office, agent):
    for text, cause in [(" \n", "has 0"), ("x" * (MAX_NOTE_CHARS + 1), "has 501"), (SECRET, "secret")]:
        with pytest.raises(InvalidInput, match=cause):
            await add_note(office, office.member, agent, NoteText(text=text))
    for number in range(MAX_NOTES):
        await add_note(office, office.member, agent, NoteText(text=f"Note {number}"))
    with pytest.raises(Conflict, match="limit"):
        await add_note(office, office.member, agent, NoteText(text="One more"))
    await add_note(office, office.colleague, agent, NoteText(text="Their own room"))


async def test_notes_and_pins_go_with_their_agent(office, agent):
    await add_note(office, office.member, agent, NoteText(text="Note"))
    await add_pin(office, office.member, agent, "a.md", b"Text")

    def left(db):
        remove_agent(db, agent)
        return [db.scalar(select(func.count()).select_from(table)) for table in (notes, pins)]

    assert await office.database.write(left) == [0, 0]


async def test_a_document_as_people_save_it_reads_like_a_clean_one(office, agent):
    saved = [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
    ]
    for content in saved:
        pin = await add_pin(office, office.member, agent, "menu.md", content)
        assert f":\n{CLEAN}[End of menu.md]" in (await pinned(office, agent))["menu.md"]
        await remove_pin(office, office.member, agent, pin.id)
    assert await pinned(office, agent) == {}


async def test_what_cannot_be_pinned_is_refused_with_its_cause(office, agent):
    await add_pin(office, office.member, agent, "a.md", b"a" * MAX_PIN_BYTES)
    await add_pin(office, office.member, agent, "b.md", b"b" * (MAX_PIN_BYTES - MAX_PINS))
    for name, content, cause in [
        ("logo.png", b"\x89PNG\r\n\x1a\n\0\0\0\r", "logo.png is a binary file"),
        ("paper.pdf", b"%PDF-1.4\n1 0 obj", "paper.pdf is a binary file"),
        ("blank.txt", b"\xef\xbb\xbf\r\n", "blank.txt is empty"),
        ("none.txt", b"", "none.txt is empty"),
        ("keys.txt", f"One\n{SECRET}".encode(), "Line 2 of keys.txt seems to hold a secret"),
        ("two\nlines", b"Text", "on one line"),
        ("a.md", b"Text", "pinned already"),
        ("big.md", b"x" * (MAX_PIN_BYTES + 1), "over the limit of 100 kB"),
        ("more.md", b"x" * 100, "200 kB in all"),
    ]:
        with pytest.raises(WorkyardError, match=cause):
            await add_pin(office, office.member, agent, name, content)
    for number in range(MAX_PINS - 2):
        await add_pin(office, office.member, agent, f"{number}.md", b"x")
    with pytest.raises(Conflict, match=f"{MAX_PINS} pinned documents"):
        await add_pin(office, office.member, agent, "last.md", b"x")


async def test_only_an_editor_pins_and_only_from_a_workspace_that_they_can_read(office):
    agent = await office.agent(office.member, shared=True)

    async def file_of(caller, content):
        made = await office.database.write(lambda db: default_workspace(db, office.settings, caller, agent))
        await upload_file(office, caller, made.id, "docs/style.md", content, overwrite=True)
        return WorkspaceFile(workspace=made.id, path="docs/style.md")

    theirs = await file_of(office.colleague, b"Theirs")
    for caller in (office.member, office.colleague):
        with pytest.raises(NotFound):
            await pin_file(office, caller, agent.id, theirs)
    with pytest.raises(TooLarge):
        await pin_file(
            office, office.member, agent.id, await file_of(office.member, b"x" * 2 * MAX_PIN_BYTES)
        )

    pin = await pin_file(office, office.member, agent.id, await file_of(office.member, b"First"))
    await file_of(office.member, b"Second")
    assert "\nFirst\n" in (await pinned(office, agent.id))["docs/style.md"]
    assert await list_pins(office, office.colleague, agent.id) == [pin]
    with pytest.raises(NotFound):
        await remove_pin(office, office.colleague, agent.id, pin.id)
    with pytest.raises(NotFound):
        await remove_pin(office, office.colleague, (await office.agent(office.colleague, "own")).id, pin.id)
