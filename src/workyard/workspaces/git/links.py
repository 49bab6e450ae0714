"""Which remotes a person may use, and whose login goes there."""

from workyard.computer.protocol import Link
from workyard.errors import InvalidInput
from workyard.operations import Services
from workyard.policy import hosts
from workyard.policy.remotes import Remote
from workyard.values.terms import GitTerms
from workyard.workspaces.git.tokens import stored_login


def usable_remote(text: str, *, operator: bool) -> Remote:
    remote = Remote.parse(text)
    if not operator and remote.kind != "web":
        what = "over SSH" if remote.kind == "ssh" else "on the server's machine"
        raise InvalidInput(f"Only the operator can use a repository {what}. Give its http or https URL.")
    if not operator and hosts.is_plainly_private(remote.host):
        raise InvalidInput(f"{remote.host} is a private address, which only the operator can use.")
    return remote


async def link_for(
    services: Services, person: str, terms: GitTerms, *, operator: bool, paired: bool = False
) -> Link:
    """A `paired` computer uses its own sign-in, and is sent no stored token."""
    if terms.remote is None:
        raise InvalidInput("This work has no remote repository.")
    own = operator or paired
    remote = usable_remote(terms.remote, operator=own)
    if not terms.sign_in or remote.kind == "path":
        return Link(remote, own, remedy="Start the work again with “Use my Git sign-in”.")
    if paired:
        return Link(
            remote, own, machine=True, remedy=f"Sign in to {remote.origin} with Git on that computer."
        )
    login = await stored_login(services, person, remote.origin)
    remedy = f"Store a token for {remote.origin} in Settings, under Git sign-in."
    return Link(remote, own, login, machine=own, remedy=remedy)
