"""`tokens` and `passwords`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workyard.cli.command import Json, add, group

if TYPE_CHECKING:
    from workyard.cli.target import Target


async def create(
    at: "Target",
    name: Annotated[str, Argument(metavar="NAME", help="What it is for.")],
    days: Annotated[int, Option(metavar="N", help="How long it lasts.")] = 90,
    json: Json = False,
) -> None:
    """Print a new bearer token. It can do all that you can, and is shown only once."""
    from workyard.cli.output import report
    from workyard.projects.tokens import NewToken, create_token

    created = await at.api(create_token, NewToken(name=name, days=days))
    report(created, created.token, json)


async def list_(at: "Target", json: Json = False) -> None:
    """List your tokens."""
    from workyard.cli.output import print_json, print_table
    from workyard.projects.tokens import list_tokens

    found = await at.api(list_tokens)
    if json:
        print_json(found)
        return
    rows = (
        (
            t.id,
            t.name,
            f"{t.used_at.astimezone():%Y-%m-%d}" if t.used_at else "never",
            f"{t.expires_at.astimezone():%Y-%m-%d}",
        )
        for t in found
    )
    print_table(
        ("id", "name", "last used", "expires"), rows, empty="None yet. Try: workyard tokens create NAME"
    )


async def revoke(at: "Target", token: Annotated[str, Argument(metavar="ID")], json: Json = False) -> None:
    """End a token at once."""
    from workyard.cli.output import report
    from workyard.cli.printed import Removed
    from workyard.projects.tokens import revoke_token

    await at.api(revoke_token, token)
    report(Removed(id=token), "Revoked.", json)


async def reset(at: "Target", email: Annotated[str, Argument(metavar="EMAIL")], json: Json = False) -> None:
    """Print a one-time link with which someone sets a new password."""
    from workyard.cli.output import report
    from workyard.projects.accounts import ResetRequest, create_password_reset

    offered = await at.api(create_password_reset, ResetRequest(email=email))
    report(offered, f"Have them open this path on the server, within a day:\n  {offered.link}", json)


tokens = group(
    "Manage bearer tokens, for the API and for --server.\n\n\b\nExample:\n"
    "  export WORKYARD_TOKEN=$(workyard tokens create laptop)"
)
add(tokens, create, list_, revoke)

passwords = group(
    "Help someone who is locked out.\n\n\b\nExample:\n  workyard passwords reset you@example.com"
)
add(passwords, reset)
