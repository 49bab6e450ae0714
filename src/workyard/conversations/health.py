"""Whether a conversation could work here, tried for real, with the fix for what does not."""

import asyncio
import shutil
import tempfile
from pathlib import Path
from typing import Literal

from workyard.computer.local import check_backends, open_computer
from workyard.computer.protocol import Admission, Computer
from workyard.conversations.options import Options
from workyard.conversations.runtime import Runtime
from workyard.conversations.talk import options_at
from workyard.engine.kit import DEFAULT_WINDOW
from workyard.errors import WorkyardError
from workyard.models.protocol import Request, UserMessage
from workyard.projects.people import Caller
from workyard.store.migrate import HEAD
from workyard.values import Access, Value

MODEL_SECONDS = 60
COMMAND_SECONDS = 10


class Check(Value):
    id: Literal["model", "sandbox", "git", "search", "database"]
    status: Literal["ok", "reduced", "failed"]
    detail: str
    fix: str | None = None


async def check_health(runtime: Runtime, caller: Caller, root: str, options: Options) -> list[Check]:
    chosen = options.over(await options_at(runtime, caller, root))
    return [
        await _model(runtime, chosen),
        *await _computer(runtime, root),
        _search(runtime),
        await _database(runtime),
    ]


async def _model(runtime: Runtime, options: Options) -> Check:
    try:
        model = runtime.model(options.model_choice())
        async with asyncio.timeout(MODEL_SECONDS):
            await model.reply(
                Request("Reply with one word.", [UserMessage("Ready?")], max_output_tokens=16), lambda _: None
            )
    except WorkyardError as error:
        return Check(id="model", status="failed", detail=str(error))
    except TimeoutError:
        return Check(
            id="model", status="failed", detail=f"{options.model} did not answer in {MODEL_SECONDS} seconds."
        )
    size = f"{model.context_window or DEFAULT_WINDOW:,} tokens"
    size = f"Its context is {size}" if model.context_window else f"Its context is taken to be {size}"
    return Check(
        id="model",
        status="ok",
        detail=f"{model.name} answers. {size}, and its price is {'known' if model.priced else 'unknown'}.",
    )


async def _computer(runtime: Runtime, root: str) -> list[Check]:
    async def nobody(host: str, port: int) -> Admission:
        return Admission(allowed=False, reason="A check makes no connection.")

    settings = runtime.settings
    settings.conversations.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=settings.conversations) as folder:
        try:
            computer = await open_computer(
                root,
                Access(),
                home=settings.home,
                folder=Path(folder),
                environ=runtime.environ,
                admit=nobody,
                backend=settings.sandbox,
            )
            try:
                return [await _sandbox(runtime, computer), await _git(computer)]
            finally:
                await computer.close()
        except WorkyardError as error:
            return [Check(id="sandbox", status="failed", detail=str(error))]


async def _sandbox(runtime: Runtime, computer: Computer) -> Check:
    backend, diagnostics = computer.enforcement.backend, computer.enforcement.diagnostics
    reports = await check_backends(runtime.environ)
    passed_over = reports[
        : next((i for i, report in enumerate(reports) if report.backend == backend), len(reports))
    ]
    return Check(
        id="sandbox",
        status="failed" if backend == "none" else "reduced" if diagnostics else "ok",
        detail="\n".join([*[f"Commands are confined by {backend}."] * (backend != "none"), *diagnostics]),
        fix="\n".join(f"{report.problem} {report.fix}" for report in passed_over if report.problem) or None,
    )


async def _git(computer: Computer) -> Check:
    async def output(command: str) -> str | None:
        await computer.processes.start(command, command)
        await computer.processes.wait(command, COMMAND_SECONDS)
        seen = await computer.processes.look(command)
        return seen.output.strip() if seen.exit_code == 0 else None

    if not (version := await output("git --version")):
        return Check(id="git", status="failed", detail="Git does not run in the sandbox.", fix="Install Git.")
    if not (author := await output("git -c user.useConfigOnly=true var GIT_AUTHOR_IDENT")):
        fix = "git config --global user.name NAME; git config --global user.email ADDRESS"
        return Check(
            id="git", status="reduced", detail=f"{version} has no identity to commit under.", fix=fix
        )
    return Check(id="git", status="ok", detail=f"{version}, committing as {author.rsplit(maxsplit=2)[0]}.")


def _search(runtime: Runtime) -> Check:
    if shutil.which("rg", path=runtime.environ.get("PATH")):
        return Check(id="search", status="ok", detail="ripgrep is installed.")
    return Check(
        id="search", status="reduced", detail="Searches use Git, which is slower.", fix="Install ripgrep."
    )


async def _database(runtime: Runtime) -> Check:
    database = runtime.database
    verdict = await database.read(lambda db: db.exec_driver_sql("PRAGMA quick_check(1)").scalar())
    if verdict == "ok":
        return Check(id="database", status="ok", detail=f"{database.path} is sound, at schema {HEAD}.")
    fix = "Restore it from a backup, or move it away to start afresh."
    return Check(id="database", status="failed", detail=f"{database.path} is damaged: {verdict}", fix=fix)
