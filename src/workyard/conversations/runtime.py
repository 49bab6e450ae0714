"""The services, and with them the conversations that this process has open."""

import time
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from itertools import chain

from sqlalchemy import Connection

from workyard.computer.protocol import Computer
from workyard.computers.naming import unconfirmed_stop
from workyard.computers.records import computer_of
from workyard.conversations.composing.inbox_rows import note_inbox
from workyard.conversations.composing.sent_files import release_uploads
from workyard.conversations.delegation.delegate_rows import is_delegate, line_of, note_delegates, root_of
from workyard.conversations.delegation.family import Relatives
from workyard.conversations.equipping.init_runs import note_init_runs
from workyard.conversations.holds import folder_taken
from workyard.conversations.hosts import Hosts
from workyard.conversations.metering.spending import note_spending
from workyard.conversations.rows import CHANGE_THE_ROW, update_rows
from workyard.conversations.seen_files import note_seen_files
from workyard.conversations.side_rows import is_side
from workyard.conversations.stations import Hosted, OpenModel, Station
from workyard.conversations.withdrawing import withdraw_if_abandoned, withdraw_own
from workyard.engine.bookends import end_without_computer
from workyard.engine.halts import Ending
from workyard.engine.journal import Journal
from workyard.engine.kit import Kit
from workyard.engine.loop import advance
from workyard.engine.state import State
from workyard.errors import Offline, WorkyardError
from workyard.events import (
    ByPerson,
    ChangesUndone,
    DecisionAnswered,
    DecisionExpired,
    DecisionRequested,
    DelegateReported,
    Event,
    ModelReplied,
    ResumeRequested,
    SettingsChanged,
    StopRequested,
    ToolFinished,
    TurnEnded,
    usage_in,
)
from workyard.operations import Caller, Services
from workyard.queue.deliveries import Deliveries
from workyard.settings import Settings
from workyard.store.database import Database
from workyard.store.leases import Leases
from workyard.store.log import Log, Summarize
from workyard.tools.catalog import in_order
from workyard.tools.tool import Package
from workyard.workspaces.leftovers import remove_conversation_folder
from workyard.workspaces.machines import Unpaired

IDLE_SECONDS = 15 * 60
"""After this long at rest, a conversation's sandbox ends, with whatever still runs in it."""


class Runtime(Services):
    def __init__(
        self,
        settings: Settings,
        environ: Mapping[str, str],
        database: Database,
        open_model: OpenModel,
    ) -> None:
        super().__init__(settings, environ, database)
        self.serving = False
        """A server advances each conversation that is given work. A command advances only what it follows."""
        self.attended = False
        """Whether a person can answer a live decision."""
        self.open_model = open_model
        self.folder_taken = folder_taken
        self.packages: list[Package] = []
        """Those that every project has."""
        self.sources: list[Callable[[Connection, str], Sequence[Package]]] = []
        """Each gives a project's other packages, oldest first. It is asked at every step and every call."""
        self.hosted: Hosted = lambda db, key, has: {}
        self.summarizers: list[Summarize] = [
            update_rows,
            note_inbox,
            note_delegates,
            note_spending,
            note_init_runs,
            note_seen_files,
        ]
        self.agent_removers: list[Callable[[Connection, str], list[str]]] = []
        """Each removes what its feature has of an agent, and returns the ids of the logs that it ended."""
        self.listeners: list[Callable[[Event, str | None], None]] = []
        """Each is told of every committed event, and of its project where that is known."""
        self.log = Log(database, self._summarize, self._announce)
        self.leases = Leases(database, settings.state / "processes", self.bus.process)
        self.deliveries = Deliveries(self._advance, self._at_rest, self.bus)
        self.family = Relatives(self.journal, self._open_journal, self.deliveries, self.log, database)
        self.hosts = Hosts(self.hub, self.bus)
        self.stranded: dict[str, str] = {}
        """Each conversation whose work waits for a computer to be back, with that computer."""
        self._stations: dict[str, Station] = {}

    def catalog(self, db: Connection, project: str) -> list[Package]:
        """All of a project's packages, whoever may see them."""
        return in_order(chain(self.packages, *(source(db, project) for source in self.sources)))

    def station(self, conversation: str) -> Station:
        if conversation not in self._stations:
            self._stations[conversation] = Station(
                self, conversation, self.catalog, self.hosted, self.open_model
            )
        station = self._stations[conversation]
        station.used_at = time.monotonic()
        return station

    def visit(self, conversation: str, project: str, caller: Caller) -> Station:
        """For a caller who is about to act in it, and may."""
        station = self.station(conversation)
        station.project, station.own_environ = project, caller.environ or station.own_environ
        return station

    def has_open(self, conversation: str) -> bool:
        return conversation in self._stations

    def open_conversations(self) -> list[str]:
        return list(self._stations)

    def computer_of(self, conversation: str) -> Computer | None:
        """Asking neither opens one nor keeps it from ending when idle."""
        return self._stations[conversation].opened if self.has_open(conversation) else None

    def is_advancing(self, conversation: str, holder: str | None, renewed_at: datetime) -> bool:
        return self.deliveries.is_in_hand(conversation) or self.leases.is_held(holder, renewed_at)

    async def journal(self, conversation: str) -> Journal:
        station = self.station(conversation)
        if station.journal:
            await station.journal.catch_up()
            return station.journal
        opened = await Journal.open(self.log, self.leases, conversation)
        station.journal = station.journal or opened
        return station.journal

    async def kit(self, conversation: str) -> Kit:
        station, root = self.station(conversation), self.station(root_of(conversation))
        station.project, station.own_environ = root.project, root.own_environ
        kit = await station.kit(await self.journal(conversation), self.family, self.hosts)
        kit.doorkeeper.attended = self.attended
        return kit

    async def discard(self, conversation: str, computer: str | None = None) -> None:
        """For one that has no log: end all that any process runs for it, and remove its folder."""
        self.bus.send("discarded", conversation.encode())
        await self.discard_here(conversation, computer)

    async def discard_here(self, conversation: str, computer: str | None = None) -> None:
        await self.deliveries.cancel(conversation)
        opened_on = self.station(conversation).opened_on
        await self.dismiss(conversation)
        self.stranded.pop(conversation, None)
        self.deliveries.problems.pop(conversation, None)
        computer = computer or (opened_on[0] if opened_on else self.computer)
        await remove_conversation_folder(self, computer, conversation)

    async def dismiss(self, conversation: str) -> None:
        if station := self._stations.pop(conversation, None):
            await station.close()

    async def dismiss_idle(self) -> None:
        for station in list(self._stations.values()):
            busy = self.deliveries.is_delivering(station.id) or (
                station.journal and station.journal.is_leased
            )
            idle = not (busy or station.kept) and time.monotonic() - station.used_at > IDLE_SECONDS
            if idle and self._stations.get(station.id) is station:
                await self.dismiss(station.id)

    async def withdraw_direct_calls(self) -> None:
        """Those that this process waits for."""
        if any(map(is_side, self._stations)):
            await withdraw_own(self.database, self.log, self.leases)

    async def close(self) -> None:
        await self.hosts.close()
        await self.withdraw_direct_calls()
        await self.deliveries.cancel()
        while self._stations:
            await self._stations.popitem()[1].close()
        self.leases.close()

    async def _advance(self, conversation: str) -> None:
        if is_side(conversation):
            await withdraw_if_abandoned(self.database, self.log, self.leases, conversation)
        journal = await self.journal(conversation)
        self._wake_background(journal.state)
        if not journal.state.has_work:
            return
        try:
            await self._advance_on_computer(journal)
        except Offline as error:
            await self._do_without_computer(journal, error)

    async def _advance_on_computer(self, journal: Journal) -> None:
        try:
            kit = await self.kit(journal.id)
        except WorkyardError as error:
            if isinstance(error, Offline) or not (journal.state.turn and journal.state.turn.stopping):
                raise
            await end_without_computer(journal, self.family, Ending("stopped", str(error)))
        else:
            await advance(kit)

    async def _do_without_computer(self, journal: Journal, error: Offline) -> None:
        """The turn waits for it, unless it is being stopped or the computer will not be back."""
        known = await self.database.read(lambda db: computer_of(db, journal.state.start.computer))
        await journal.catch_up()
        if (turn := journal.state.turn) and turn.stopping:
            end = Ending("stopped", unconfirmed_stop(known.name), unconfirmed=True)
        elif turn and known.revoked:
            end = Ending("failed", str(Unpaired(known.name)))
        elif known.revoked:
            raise Unpaired(known.name) from error
        else:
            self.stranded[root_of(journal.id)] = known.id
            raise Offline(known.name) from error
        await end_without_computer(journal, self.family, end)

    def _wake(self, event: Event) -> None:
        """A delegate wakes with those above it, which may have let go because it waited."""
        *above, _ = line = line_of(event.conversation)
        news = isinstance(event, DecisionAnswered | StopRequested) if above else gives_work(event)
        if news and (self.serving or is_side(line[0]) or any(map(self.deliveries.is_delivering, above))):
            for conversation in line:
                self.deliveries.deliver(conversation)
        if isinstance(event, SettingsChanged) and not above and self.deliveries.is_delivering(line[0]):
            self.wake_all_under(line[0])

    def wake_all_under(self, conversation: str) -> None:
        """A new guard may free one that waits, which must not be left until the others are at rest."""
        if journal := self._open_journal(conversation):
            state = journal.state
            awaited = [started.delegate for started in state.turn.awaited] if state.turn else []
            for delegate in (*awaited, *state.in_background):
                self.deliveries.deliver(delegate)
                self.wake_all_under(delegate)

    def _wake_background(self, state: State) -> None:
        """They may have an answer or a new guard, or their process may have died. A Stop wakes none."""
        if not state.backlog.held or isinstance(state.last, ResumeRequested | SettingsChanged):
            for delegate in state.in_background:
                self.deliveries.deliver(delegate)

    def _open_journal(self, conversation: str) -> Journal | None:
        return self.station(conversation).journal

    def _at_rest(self, conversation: str) -> None:
        self.hub.drop_draft(conversation)
        if is_side(conversation) and _passed_quietly(self._stations.get(conversation)):
            return
        project = self.station(conversation).project if self.has_open(conversation) else None
        self.hub.changed("conversations", project)

    def _summarize(self, db: Connection, event: Event, inherited: bool) -> None:
        for summarize in self.summarizers:
            summarize(db, event, inherited)

    def _announce(self, events: Sequence[Event]) -> None:
        conversation = events[0].conversation
        station = self._stations.get(conversation)
        project = station.project if station else None
        if station and station.journal:
            station.journal.take(events)
        for event in events:
            self.hub.appended(event)
            for listener in self.listeners:
                listener(event, project)
            release_uploads(self.settings, event)
            if usage_in(event) and station and station.journal:
                self.hub.spent(project, station.journal.state.start.agent)
            self._wake(event)
            if _changes_lists(event):
                self.hub.changed("conversations", project)
            if _changes_files(event):
                self.hub.changed("workspaces", project)


def gives_work(event: Event) -> bool:
    return isinstance(event, ByPerson | DelegateReported) and not isinstance(event, ChangesUndone)


def _passed_quietly(station: Station | None) -> bool:
    """An app may call every second, so a call that neither asked nor changed files is news to nobody."""
    state = station.journal.state if station and station.journal else None
    turn = state and (state.turn or state.last_turn)
    return not (turn and (turn.asked or turn.spans))


def _changes_files(event: Event) -> bool:
    if isinstance(event, TurnEnded):
        return not is_side(event.conversation)
    return isinstance(event, ChangesUndone) or (isinstance(event, ToolFinished) and bool(event.span))


def _changes_lists(event: Event) -> bool:
    if isinstance(event, ModelReplied) and is_delegate(event.conversation):
        return True  # its steps are listed
    listed = DecisionRequested | DecisionAnswered | DecisionExpired | DelegateReported
    return isinstance(event, listed) or (
        isinstance(event, CHANGE_THE_ROW) and not is_side(event.conversation)
    )
