"""Who a request is from, and the routes that need no sign-in or that set the session's cookie."""

from contextlib import AbstractContextManager
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.requests import HTTPConnection
from fastapi.security import HTTPBearer
from fastapi.security.utils import get_authorization_scheme_param
from pydantic import TypeAdapter, ValidationError

from workyard.errors import InvalidInput, NotSignedIn
from workyard.operations import PREFIX, Caller, Services
from workyard.projects import accounts, invitations
from workyard.projects.accounts import NewAccount, PasswordChange, PasswordReset, SignIn
from workyard.projects.accounts import owner_link_token as owner_link_token
from workyard.projects.credentials import caller_with, digest
from workyard.projects.directory import Me
from workyard.projects.invitations import InvitationPreview, LinkToken
from workyard.projects.people import find_operator
from workyard.server.attempts import Attempts
from workyard.values import Value

_ENVIRON = TypeAdapter(dict[str, str])

BEARER = Depends(HTTPBearer(auto_error=False))
"""It only documents that a route takes a token."""

router = APIRouter(prefix=PREFIX, tags=["sign-in"], generate_unique_id_function=lambda route: route.name)


def is_local(request: HTTPConnection) -> bool:
    """Whether it came over the private socket, which only the data folder's owner can open."""
    return request.scope.get("workyard.local") is True


def bearer_token(request: HTTPConnection) -> str | None:
    scheme, token = get_authorization_scheme_param(request.headers.get("authorization"))
    return token if scheme.lower() == "bearer" else None


async def authenticate(request: HTTPConnection) -> Caller:
    services = _services(request)
    if is_local(request) and (operator := await services.database.read(find_operator)):
        return Caller(operator[0], operator=True, via="cli", environ=_environ(request))
    if (token := bearer_token(request)) is not None:
        from_cli = request.headers.get("user-agent", "").startswith("workyard-cli")
        return await caller_with(services, "token", token, "cli" if from_cli else "api")
    if secret := request.cookies.get(cookie_name(request)):
        return await caller_with(services, "session", secret, "web")
    raise NotSignedIn("Sign in, or send a bearer token.")


class SessionStatus(Value):
    signed_in: bool
    has_owner: bool
    """Until there is one, the only way in is the link that `workyard serve` prints."""


@router.get("/session")
async def get_session(request: Request) -> SessionStatus:
    has_owner = await _services(request).database.read(accounts.unclaimed_operator) is None
    try:
        await authenticate(request)
    except NotSignedIn:
        return SessionStatus(signed_in=False, has_owner=has_owner)
    return SessionStatus(signed_in=True, has_owner=has_owner)


@router.post("/session")
async def sign_in(request: Request, response: Response, body: SignIn) -> Me:
    with _attempt(request, body.email):
        return keep_session(request, response, await accounts.sign_in(_services(request), body))


@router.delete("/session", status_code=204)
async def sign_out(request: Request, response: Response) -> None:
    if secret := request.cookies.get(cookie_name(request)):
        await accounts.sign_out(_services(request), secret)
    _set_cookie(request, response, "", seconds=0)


@router.post("/welcome")
async def create_owner(request: Request, response: Response, body: NewAccount) -> Me:
    """Gives the operator an account, with the token of `/welcome#TOKEN`, and signs in."""
    with _attempt(request):
        return keep_session(request, response, await accounts.create_owner(_services(request), body))


@router.post("/invitations/preview")
async def preview_invitation(request: Request, body: LinkToken) -> InvitationPreview:
    with _attempt(request):
        return await _services(request).database.read(lambda db: invitations.preview(db, body.token))


@router.post("/invitations/join")
async def join_by_invitation(request: Request, response: Response, body: NewAccount) -> Me:
    """Creates an account, with the token of `/invite#TOKEN`, and signs in."""
    with _attempt(request):
        return keep_session(request, response, await accounts.join(_services(request), body))


@router.post("/password-resets/use")
async def reset_password(request: Request, response: Response, body: PasswordReset) -> Me:
    """Sets a password, with the token of `/reset#TOKEN`, ends the account's sessions and signs in."""
    with _attempt(request):
        return keep_session(request, response, await accounts.reset_password(_services(request), body))


@router.put("/me/password", dependencies=[BEARER])
async def change_password(
    request: Request,
    response: Response,
    caller: Annotated[Caller, Depends(authenticate)],
    body: PasswordChange,
) -> Me:
    """Ends the account's sessions, and starts a new one for this browser."""
    with _attempt(request, caller.person):
        return keep_session(
            request, response, await accounts.change_password(_services(request), caller, body)
        )


def _services(request: HTTPConnection) -> Services:
    services: Services = request.app.state.services
    return services


def _attempt(request: Request, account: str | None = None) -> AbstractContextManager[None]:
    attempts: Attempts = request.app.state.attempts
    return attempts.one(request.client.host if request.client else "", account)


def _environ(request: HTTPConnection) -> dict[str, str] | None:
    sent = request.headers.get("workyard-environ")
    try:
        return None if sent is None else _ENVIRON.validate_json(sent)
    except ValidationError:
        raise InvalidInput("The Workyard-Environ header must be a JSON object of strings.") from None


def cookie_name(request: HTTPConnection) -> str:
    """A browser shares cookies between ports, so each data folder has its own name for them."""
    return "workyard_" + digest(_services(request).settings.home.as_uri())[:8]


def keep_session(request: Request, response: Response, session: accounts.Session) -> Me:
    _set_cookie(request, response, session.secret, int(accounts.SESSION_LASTS.total_seconds()))
    return session.me


def _set_cookie(request: Request, response: Response, secret: str, seconds: int) -> None:
    # Behind a proxy that ends TLS, the browser's Origin may be the only sign of it.
    https = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    response.set_cookie(
        cookie_name(request), secret, seconds, path=PREFIX, secure=https, httponly=True, samesite="strict"
    )
