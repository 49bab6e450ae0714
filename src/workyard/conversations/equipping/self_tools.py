"""Lets an agent change its own prompt and memory, with the rights of the person whose turn it is."""

import asyncio
import hashlib
from collections.abc import Mapping

from pydantic import Field
from sqlalchemy import Connection, update

from workyard.agents import notes
from workyard.agents.roster import Agent, find_agent, prompt_of
from workyard.agents.secrets import refuse_secrets
from workyard.agents.studio import MAX_PROMPT_CHARS
from workyard.agents.tables import agents
from workyard.conversations.rights import author_of
from workyard.conversations.runtime import Runtime
from workyard.errors import Conflict, InvalidInput, NotFound
from workyard.operations import Caller
from workyard.policy.effects import Arranges
from workyard.projects.audit import record
from workyard.projects.roles import Member
from workyard.tools.tool import Action, Arguments, Result, Scene, Tool, tool
from workyard.values.subjects import ActSubject, Fact

_CHANGED = "Someone has changed your prompt meanwhile, so nothing was done. Look at it again."


class PromptArguments(Arguments):
    old: str = Field(default="", description="Text that occurs once. With none, `new` is appended.")
    new: str


class MemoryArguments(Arguments):
    id: str | None = Field(default=None, description="A note to replace or, with no text, to remove.")
    text: str | None = None


def self_tools(runtime: Runtime) -> tuple[Tool, ...]:
    @tool(
        "edit_prompt",
        PromptArguments,
        "Change your own prompt, for everyone who uses you. Only when the person asks for that.",
        permissions=("edit_self",),
    )
    async def edit_prompt(given: PromptArguments, scene: Scene) -> Action:
        member, caller = await acting_for(runtime, scene)
        agent = await runtime.database.read(lambda db: _editable(db, caller, scene.start.agent))
        before = agent.prompt or agent.shipped_prompt
        after = await asyncio.to_thread(_edited, before, given)
        facts = {
            "Removes": given.old,
            "In its place" if given.old else "Adds": given.new,
            "Applies to": f"The prompt as it is now ({hashlib.sha256(before.encode()).hexdigest()[:8]})",
            "From then on": "" if agent.prompt else "It is custom, and Workyard's upgrades leave it alone",
        }
        subject = act_subject(f"Change the prompt of “{agent.name}”", facts)
        if scene.approved not in (None, subject):
            raise Conflict(_CHANGED)

        def save(db: Connection) -> None:
            if prompt_of(db, _editable(db, caller, agent.id).id) != before:
                raise Conflict(_CHANGED)
            db.execute(update(agents).filter_by(id=agent.id).values(prompt=after))
            record(db, caller, member.project, "agent.changed", f"{agent.name}: prompt, through the agent")

        async def act() -> Result:
            await runtime.database.write(save)
            runtime.hub.changed("agents", member.project)
            return Result("Your prompt is changed.")

        return Action(Arranges("changes its own prompt"), subject, act)

    @tool(
        "memory",
        MemoryArguments,
        "Keep a lasting fact or preference for your later conversations with this person. "
        f"At most {notes.MAX_NOTES} notes of {notes.MAX_NOTE_CHARS} characters.",
        permissions=("edit_self",),
    )
    async def memory(given: MemoryArguments, scene: Scene) -> Action:
        if not (given.id or given.text):
            raise InvalidInput(
                "Give the `text` of a new note, the `id` of one to remove, or both to replace it."
            )
        (_, caller), agent = await acting_for(runtime, scene), scene.start.agent
        new = notes.NoteText(text=await notes.note_text(given.text)) if given.text else None

        def look(db: Connection) -> notes.Note | None:
            find_agent(db, caller, agent, "use")
            if given.id:
                return notes.find_note(db, agent, caller.person, given.id)
            notes.check_room_for_note(db, agent, caller.person)
            return None

        old = await runtime.database.read(look)

        async def act() -> Result:
            if old and new:
                await notes.set_note(runtime, caller, agent, old.id, new)
            elif old:
                await notes.remove_note(runtime, caller, agent, old.id)
            elif new:
                return Result(f"Kept as {(await notes.add_note(runtime, caller, agent, new)).id}.")
            return Result("Replaced." if new else "Removed.")

        title = "Replace a note" if old and new else "Forget a note" if old else "Keep a note"
        facts = {"Forget": old.text if old else "", "Remember": new.text if new else ""}
        return Action(Arranges("changes its memory"), act_subject(title, facts), act)

    return edit_prompt, memory


async def acting_for(runtime: Runtime, scene: Scene) -> tuple[Member, Caller]:
    member = await runtime.database.read(lambda db: author_of(db, scene.author, scene.start.conversation))
    return member, Caller(member.person, member.operator, "api")


def act_subject(title: str, facts: Mapping[str, str]) -> ActSubject:
    return ActSubject(
        title=title, facts=tuple(Fact(label=label, text=text) for label, text in facts.items() if text)
    )


def _editable(db: Connection, caller: Caller, agent: str) -> Agent:
    try:
        return find_agent(db, caller, agent, "edit")
    except NotFound:
        raise NotFound("This person may not edit you, so you cannot change your prompt for them.") from None


def _edited(prompt: str, edit: PromptArguments) -> str:
    if edit.old and (found := prompt.count(edit.old)) != 1:
        raise InvalidInput(
            f"`old` occurs {found} times in your prompt, and must occur once. The rules, documents and notes "
            "that follow your prompt are no part of it."
        )
    edited = prompt.replace(edit.old, edit.new) if edit.old else f"{prompt.rstrip()}\n\n{edit.new}"
    if edited.strip() == prompt.strip():
        raise InvalidInput("That would change nothing.")
    if "\0" in edited:
        raise InvalidInput("A prompt cannot hold a NUL character.")
    if not edited.strip() or len(edited) > MAX_PROMPT_CHARS:
        raise InvalidInput(f"A prompt needs 1 to {MAX_PROMPT_CHARS:,} characters.")
    refuse_secrets(edited, "the prompt")
    return edited
