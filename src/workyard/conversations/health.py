"""Whether a conversation could work here, tried for real, with the fix for what does not."""

import asyncio
import shutil
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Literal

from sqlalchemy import Connection

from workyard.computer.folders import real_folder
from workyard.computer.local import check_backends
from workyard.computer.machine import Opening
from workyard.computer.protocol import Admission, Computer
from workyard.conversations import choosing
from workyard.conversations.options import Options
from workyard.conversations.runtime import Runtime
from workyard.engine.kit import DEFAULT_WINDOW
from workyard.engines.listing import computer_for_engine
from workyard.errors import WorkyardError
from workyard.models.protocol import Request, UserMessage
from workyard.operations import Body, Caller, operation
from workyard.projects.roles import member_of
from workyard.store.migrate import HEAD
from workyard.store.schema import new_id
from workyard.tools.tool import Package
from workyard.values import Value
from workyard.values.terms import Access
from workyard.workspaces.records import defaults_at, require_operator

MODEL_SECONDS = 60
COMMAND_SECONDS = 10

_GREETING = Request("Reply with one word.", [UserMessage("Ready?")], max_output_tokens=16)


class HealthCheck(Value):
    id: Literal["model", "sandbox", "git", "search", "database", "packages"]
    status: Literal["ok", "reduced", "failed"]
    detail: str
    fix: str | None = None


class HealthRequest(Body):
    folder: str
    options: Options = Options()


@operation("POST", "/projects/{project}/health")
async def check_health(
    runtime: Runtime, caller: Caller, project: str, body: HealthRequest
) -> list[HealthCheck]:
    """For the operator. The model gets one short request."""

    def choose(db: Connection) -> Options:
        member_of(db, caller, project)
        saved = Options.model_validate(defaults_at(db, project, root))
        return body.options.over(saved.over(choosing.inherited(db, runtime, caller, None)))

    require_operator(caller)
    root, environ = real_folder(body.folder), caller.environ or runtime.environ
    model = await _model(runtime, caller, await runtime.database.read(choose))
    packages = _packages(await runtime.database.read(lambda db: runtime.catalog(db, project)))
    computer = await _computer(runtime, root, environ)
    return [model, *computer, _search(environ), await _database(runtime), packages]


async def _model(runtime: Runtime, caller: Caller, options: Options) -> HealthCheck:
    try:
        choice = options.model_choice()
        keys = await choosing.keys_for(runtime, caller, choice, caller.environ)
        if choice.engine:
            await computer_for_engine(runtime, caller, choice.engine, None)
            detail = f"{choice.label} is an engine, and was not asked. See `workyard engines check`."
            return HealthCheck(id="model", status="ok", detail=detail)
        model = await asyncio.to_thread(runtime.open_model, choice, keys)
        try:
            async with asyncio.timeout(MODEL_SECONDS):
                await model.reply(_GREETING, lambda _: None)
        finally:
            await model.close()
    except WorkyardError as error:
        return HealthCheck(id="model", status="failed", detail=str(error))
    except TimeoutError:
        return HealthCheck(
            id="model", status="failed", detail=f"{options.model} did not answer in {MODEL_SECONDS} seconds."
        )
    size = f"{model.context_window or DEFAULT_WINDOW:,} tokens"
    size = f"Its context is {size}" if model.context_window else f"Its context is taken to be {size}"
    return HealthCheck(
        id="model",
        status="ok",
        detail=f"{model.name} answers. {size}, and its price is {'known' if model.priced else 'unknown'}.",
    )


async def _computer(runtime: Runtime, root: str, environ: Mapping[str, str]) -> list[HealthCheck]:
    async def nobody(host: str, port: int) -> Admission:
        return Admission(allowed=False, reason="A check makes no connection.")

    name = new_id("check")
    try:
        computer = await runtime.machines.local(environ).open(Opening(name, root, Access()), nobody)
        try:
            return [await _sandbox(computer, environ), await _git(computer)]
        finally:
            await computer.close()
    except WorkyardError as error:
        return [HealthCheck(id="sandbox", status="failed", detail=str(error))]
    finally:
        await runtime.discard(name)


async def _sandbox(computer: Computer, environ: Mapping[str, str]) -> HealthCheck:
    backend, diagnostics = computer.enforcement.backend, computer.enforcement.diagnostics
    reports = await check_backends(environ)
    passed_over = reports[
        : next((i for i, report in enumerate(reports) if report.backend == backend), len(reports))
    ]
    return HealthCheck(
        id="sandbox",
        status="failed" if backend == "none" else "reduced" if diagnostics else "ok",
        detail="\n".join([*[f"Commands are confined by {backend}."] * (backend != "none"), *diagnostics]),
        fix="\n".join(f"{report.problem} {report.fix}" for report in passed_over if report.problem) or None,
    )


async def _git(computer: Computer) -> HealthCheck:
    async def output(command: str) -> str | None:
        await computer.processes.start(command, command)
        await computer.processes.wait(command, COMMAND_SECONDS)
        seen = await computer.processes.look(command)
        return seen.output.strip() if seen.exit_code == 0 else None

    if not (version := await output("git --version")):
        return HealthCheck(
            id="git", status="failed", detail="Git does not run in the sandbox.", fix="Install Git."
        )
    if not (author := await output("git -c user.useConfigOnly=true var GIT_AUTHOR_IDENT")):
        fix = "git config --global user.name NAME; git config --global user.email ADDRESS"
        return HealthCheck(
            id="git", status="reduced", detail=f"{version} has no identity to commit under.", fix=fix
        )
    return HealthCheck(
        id="git", status="ok", detail=f"{version}, committing as {author.rsplit(maxsplit=2)[0]}."
    )


def _search(environ: Mapping[str, str]) -> HealthCheck:
    if shutil.which("rg", path=environ.get("PATH")):
        return HealthCheck(id="search", status="ok", detail="ripgrep is installed.")
    return HealthCheck(
        id="search", status="reduced", detail="Searches use Git, which is slower.", fix="Install ripgrep."
    )


def _packages(catalog: Sequence[Package]) -> HealthCheck:
    """A broken one stops nothing else, so it is never a failure."""
    if problems := [f"{package.name}: {package.problem}" for package in catalog if package.problem]:
        fix = "Mend and reload what is broken, or remove it. See `workyard packages list`."
        return HealthCheck(id="packages", status="reduced", detail="\n".join(problems), fix=fix)
    return HealthCheck(id="packages", status="ok", detail=f"All {len(catalog)} packages are sound.")


async def _database(runtime: Runtime) -> HealthCheck:
    database = runtime.database
    return await database.read(partial(_postgres if database.url else _sqlite, database.name))


def _sqlite(name: str, db: Connection) -> HealthCheck:
    if (verdict := db.exec_driver_sql("PRAGMA quick_check(1)").scalar()) == "ok":
        return HealthCheck(id="database", status="ok", detail=f"{name} is sound, at schema {HEAD}.")
    fix = "Restore it from a backup, or move it away to start afresh."
    return HealthCheck(id="database", status="failed", detail=f"{name} is damaged: {verdict}", fix=fix)


def _postgres(name: str, db: Connection) -> HealthCheck:
    def setting(which: str) -> str:
        return str(db.exec_driver_sql(f"SHOW {which}").scalar()).split()[0]

    detail = f"{name} answers: PostgreSQL {setting('server_version')}, at schema {HEAD}."
    if off := [which for which in ("fsync", "synchronous_commit") if setting(which) == "off"]:
        detail += "\nA crash could lose what was committed, and a command could then run twice."
        return HealthCheck(
            id="database", status="reduced", detail=detail, fix=f"Turn on {' and '.join(off)}."
        )
    return HealthCheck(id="database", status="ok", detail=detail)
