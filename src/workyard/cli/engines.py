"""`engines`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workyard.cli.command import Json, add, group
from workyard.cli.engine_opening import open_
from workyard.errors import InvalidInput
from workyard.words import SERVER

if TYPE_CHECKING:
    from workyard.cli.target import Target
    from workyard.engines.listing import EngineStatus

Name = Annotated[str, Argument(metavar="NAME", help="The engine.")]
Anywhere = Annotated[str | None, Option(metavar="NAME", help="Only on this computer.")]
Computer = Annotated[str | None, Option(metavar="NAME", help="Where it runs. [default: the server]")]

_SIGNED_IN = {"own": "your sign-in", "borrowed": "the tool's sign-in", "key": "a key from the environment"}


async def list_(at: "Target", computer: Anywhere = None, json: Json = False) -> None:
    """List the coding agents that each of your computers knows, and whether each can run.

    \b
    Example:
      workyard engines list --computer laptop
    """
    from workyard.cli.output import complain, print_json, print_table
    from workyard.engines.listing import list_engines

    found = await at.api(list_engines, computer)
    if json:
        print_json(found)
        return
    rows = ((each.id, on.computer_name, _state(on), _detail(on)) for each in found for on in each.computers)
    print_table(("engine", "computer", "state", "detail"), rows, empty="None that you can use.")
    if any(each.ready_on for each in found):
        complain("The commands that an engine runs can read its own sign-in.", "note")


async def check(at: "Target", name: Name, computer: Anywhere = None, json: Json = False) -> None:
    """Start an engine, with no prompt, and show its models and usage windows."""
    from workyard.cli.output import print_json, print_table, say
    from workyard.engines.checking import EngineCheck, check_engine

    on = await at.api(check_engine, name, EngineCheck(computer=computer))
    if json:
        print_json(on)
        return
    say(f"It starts{on.where}. {_detail(on)}".strip())
    print_table(("model", "title"), ((m.id, m.title) for m in on.models or ()), empty="It names no models.")


async def sign_in(
    at: "Target",
    name: Name,
    key: Annotated[bool, Option("--key", help="Ask for a key or a token, or read one from stdin.")] = False,
    computer: Computer = None,
    json: Json = False,
) -> None:
    """Give an engine a sign-in of your own.

    Without --key, the tool's own login runs on this machine, and what it saves is sent to the computer.
    """
    from workyard.cli.engine_login import has_login, read_key, run_login
    from workyard.cli.output import report
    from workyard.engines.listing import list_engines, named
    from workyard.engines.signing import EngineSignIn, sign_in_to_engine

    engine = named(await at.api(list_engines, computer or SERVER), name)
    if not key and has_login(name):
        given = EngineSignIn(computer=computer, files=run_login(name))
    elif engine.computers[0].takes_key:
        given = EngineSignIn(computer=computer, key=read_key(engine.title))
    else:
        raise InvalidInput(f"{engine.title} takes no key{'' if key else ', and has no login'}.")
    on = await at.api(sign_in_to_engine, name, given)
    report(on, f"Signed in{on.where}. {on.fix or engine.notice}", json)


async def sign_out(at: "Target", name: Name, computer: Computer = None, json: Json = False) -> None:
    """Remove your sign-in to an engine, and the sessions that it has saved for you.

    \b
    Example:
      workyard engines sign-out claude-code
    """
    from workyard.cli.output import report
    from workyard.engines.signing import sign_out_of_engine

    on = await at.api(sign_out_of_engine, name, computer)
    still = f" It still has {_SIGNED_IN[on.signed_in]}." if on.signed_in else ""
    report(on, f"Signed out{on.where}.{still}", json)


def _state(on: "EngineStatus") -> str:
    return on.state.replace("_", " ") + " (offline)" * (not on.online)


def _detail(on: "EngineStatus") -> str:
    whose = [f"Uses {_SIGNED_IN[on.signed_in]}."] if on.signed_in else []
    return on.fix or " ".join([*whose, *(f"{each.name}: {each.used:.0%} used." for each in on.usage)])


app = group(
    "External coding agents, which work on your own plan inside Workyard's sandbox.\n\n"
    "\b\nExamples:\n"
    "  workyard engines\n"
    "  workyard engines sign-in claude-code\n"
    "  workyard engines check opencode\n"
    '  workyard assign "Upgrade the linter" --repo . --engine claude-code',
    usual=list_,
)
add(app, list_, check, sign_in, sign_out, open_)
