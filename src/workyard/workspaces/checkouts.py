"""Settling a conversation's Git terms, in a new checkout or in a person's own folder."""

import os
from contextlib import suppress

from workyard.errors import InvalidInput
from workyard.operations import Caller, Services
from workyard.policy.remotes import branch_name, login_in
from workyard.values.terms import GitTerms
from workyard.workspaces.git.links import link_for, usable_remote
from workyard.workspaces.machines import is_paired, machine_of


def check_terms(terms: GitTerms, *, operator: bool, here: bool = True) -> GitTerms:
    """The same terms in their one spelling. Only a local path is looked at, and only if it is `here`."""
    remote, branch, base = ((text or "").strip() for text in (terms.remote, terms.branch, terms.base))
    return terms.model_copy(
        update={
            "remote": _checked_remote(remote, operator, here) if remote else None,
            "branch": branch_name(branch) if branch else None,
            "base": branch_name(base) if base else None,
        }
    )


async def terms_on(services: Services, caller: Caller, computer: str, terms: GitTerms) -> GitTerms:
    """`check_terms`, for whoever may work on that computer. On a paired one, any remote is theirs to use."""
    paired = await is_paired(services, computer)
    return check_terms(terms, operator=caller.operator or paired, here=computer == services.computer)


async def check_out(
    services: Services, caller: Caller, computer: str, terms: GitTerms, root: str, name: str
) -> GitTerms:
    """The empty folder `root` gets a whole clone or nothing. With no branch, `name` names a new one."""
    machine = await machine_of(services, computer, caller.environ)
    terms = await terms_on(services, caller, computer, terms)
    if terms.remote and terms.remote.startswith("/"):
        terms = terms.model_copy(update={"remote": await machine.folders.real(terms.remote)})
    paired = await is_paired(services, computer)
    link = await link_for(services, caller.person, terms, operator=caller.operator, paired=paired)
    return terms.model_copy(update={"base": await machine.repositories.check_out(link, root, terms, name)})


async def terms_in_folder(
    services: Services, caller: Caller, computer: str, root: str, terms: GitTerms
) -> GitTerms:
    """Nothing in the folder is changed. Unless the terms name a remote, it is the folder's `origin`."""
    terms = await terms_on(services, caller, computer, terms)
    found = await (await machine_of(services, computer, caller.environ)).repositories.around(root)
    if found is None:
        if terms.branch:
            raise InvalidInput(f"{root} is not a Git repository, so it has no branch {terms.branch}.")
        return terms.model_copy(update={"remote": None})
    if terms.branch and terms.branch != found.branch:
        raise InvalidInput(
            f"{root} is on {found.branch or 'no branch'}, and Workyard does not switch your folder. "
            f"Check out {terms.branch} there, or leave the branch to the agent."
        )
    remote = terms.remote
    with suppress(InvalidInput):
        remote = remote or (await terms_on(services, caller, computer, GitTerms(remote=found.origin))).remote
    return terms.model_copy(update={"remote": remote, "base": terms.base or found.default_branch})


async def is_repository(services: Services, computer: str, root: str) -> bool:
    return await (await machine_of(services, computer)).repositories.around(root) is not None


def _checked_remote(text: str, operator: bool, here: bool) -> str:
    if operator and here:
        text = os.path.expanduser(text)
    if operator and text.startswith((".", "~")):
        raise InvalidInput(f"Give the repository's whole path, beginning with /{' or ~/' * here}.")
    remote = usable_remote(text, operator=operator)
    if remote.kind == "web" and login_in(text)[1]:
        raise InvalidInput(
            "The repository's URL holds a password, which would be stored with it. Take it out, store it in "
            "Settings under Git sign-in, and choose “Use my Git sign-in”."
        )
    if remote.kind != "path" or not here:
        return remote.url
    if not os.path.isdir(remote.path):
        raise InvalidInput(f"There is no repository at {remote.path}.")
    return os.path.realpath(remote.path)
