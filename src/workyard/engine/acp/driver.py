"""An engine's part in a turn. Its process lives until the turn ends or has to wait."""

import asyncio
from base64 import b64decode
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, Literal

from pydantic import JsonValue

from workyard.engine.acp.exchange import Exchange
from workyard.engine.acp.introducing import linked
from workyard.engine.acp.news import Lent
from workyard.engine.acp.telling import Prompt, prompt_for, terms_of
from workyard.engine.context import in_our_voice
from workyard.engine.halts import Ending, unless_halted
from workyard.engine.kit import Engine, Kit
from workyard.engine.lending.serving import lend
from workyard.engine.lending.tools import lent
from workyard.engine.turn import Turn
from workyard.errors import Conflict, WorkyardError
from workyard.events import EnginePrompted, ToolFinished
from workyard.policy.engines import why_no_engine
from workyard.store.schema import new_id
from workyard.values.terms import ModelChoice

if TYPE_CHECKING:
    from workyard.engine.acp.sdk.link import Link

How = Literal["new", "resumed", "afresh", "same"]


class Driver:
    def __init__(self, kit: Kit) -> None:
        self._kit = kit
        self._held = AsyncExitStack()
        self._link: Link | None = None
        self._set_up: tuple[ModelChoice, bool] | None = None
        self._exchange: Exchange | None = None

    async def prompt(self, engine: Engine, turn: Turn) -> Ending | None:
        """It stands in for a step, though the engine may take many."""
        kit, state = self._kit, self._kit.state
        choice, how = kit.choice, None
        if why_not := why_no_engine(policy := await kit.policy()):
            raise WorkyardError(why_not)
        safe = engine.must_be_safe(policy)
        if self._link is None or self._set_up != (choice, safe):
            await self.aclose()
            if (how := await unless_halted(kit.journal, self._start(engine, choice, safe))) is None:
                return None
        link = self._link
        assert link
        how = how or "same"
        terms = terms_of(state, kit.author.circumstances, [tool.name for tool in kit.author.tools])
        maybe_cancelled = how == "resumed" or bool(self._exchange and self._exchange.cancelled)
        forgot = link.forgets_cancelled and maybe_cancelled
        prompt = prompt_for(state, terms, same_session=how in ("resumed", "same"), forgot=forgot)
        if prompt.pictures and not link.takes_pictures:
            prompt = await self._with_copies(prompt)
        prompted = EnginePrompted(
            engine=str(choice.engine),
            title=engine.manner.title,
            session=link.session,
            how=how,
            terms=terms,
            first_in=kit.journal.id,
        )
        if not await unless_halted(kit.journal, self._log(prompted)):
            return None
        self._exchange = Exchange(kit, turn, engine, link, self.aclose, safe=safe)
        return await self._exchange.run(prompt)

    async def aclose(self) -> None:
        self._link = None
        await self._held.aclose()

    async def _start(self, engine: Engine, choice: ModelChoice, safe: bool) -> How:
        kit, state, tools = self._kit, self._kit.state, lent(self._kit.author.tools)
        processes = kit.computer.processes
        server = await self._held.enter_async_context(lend(processes, tools, self._borrow)) if tools else None
        link = await self._held.enter_async_context(linked(await engine.start(safe), engine.manner))
        resumed = await link.open(kit.computer.boundary.root, server, self._earlier(choice))
        await link.adjust(choice.name, safe=safe)
        await engine.on_offering(await link.offering(with_usage=False))
        self._link, self._set_up = link, (choice, safe)
        return "resumed" if resumed else "afresh" if state.context.has_replies else "new"

    def _earlier(self, choice: ModelChoice) -> str | None:
        """A chat's fork leaves the session to its source, which may go on. A continued run is over."""
        start, heard = self._kit.state.start, self._kit.state.engine.heard
        ours = heard and (heard.first_in == start.conversation or start.origin == "run")
        return heard.session if heard and ours and heard.engine == choice.engine else None

    async def _log(self, prompted: EnginePrompted) -> bool:
        kit, snapshots = self._kit, self._kit.computer.snapshots
        if kit.state.start.access.profile == "read-only":
            await kit.journal.append(prompted)
        elif taken := await kit.holds.folder_taken():
            raise Conflict(f"{taken} An engine cannot be held to that.")
        else:
            async with snapshots.exclusive():
                await kit.journal.append(prompted.model_copy(update={"snapshot": await snapshots.take()}))
        return True

    async def _with_copies(self, prompt: Prompt) -> Prompt:
        computer, paths = self._kit.computer, []
        for picture in prompt.pictures:
            paths.append(f"{computer.boundary.scratch}/{new_id('picture')}.{picture.media_type[6:]}")
            await computer.files.store(paths[-1], b64decode(picture.base64), overwrite=False)
        where = in_our_voice(f"The person's pictures are at: {', '.join(paths)}")
        return Prompt(f"{prompt.text}\n\n{where}", ())

    async def _borrow(self, tool: str, arguments: dict[str, JsonValue]) -> ToolFinished:
        if not (self._link and self._link.listening):
            return ToolFinished(call="", tool=tool, outcome="refused", text="No turn is in progress.")
        call = Lent(tool, arguments, asyncio.get_running_loop().create_future())
        self._link.post(call)
        return await call.result
