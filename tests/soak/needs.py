"""What an operation needs, beyond its sample, to get past its checks: things that exist, and fresh ones.

Each method is named for its operation. They work in a project that no generated request changes.
"""

import shlex
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import NamedTuple

import httpx2

from tests.mcp.test_http import serving
from tests.support.engines import ScriptedEngine
from tests.support.gadget import write_gadget
from tests.support.pairing import begin
from tests.support.scripted import ScriptedModel, call, say
from tests.support.searchers import searching
from tests.support.server import PASSWORD, Visitor
from tests.support.team import account, token_in
from tests.support.yard import eventually, of_type

DEV_SERVER = (Path(__file__).parents[1] / "ports/devserver.py").read_text()
CALLS = {
    "Show": call("show"),
    "Ask": call("ask", question="Which?"),
    "Serve": call("shell", command=f"python3 -c {shlex.quote(DEV_SERVER)}", background=True),
}


class Given(NamedTuple):
    """It goes over the world's ids and the sample's body."""

    ids: dict = {}  # noqa: RUF012
    body: dict = {}  # noqa: RUF012
    by: Visitor | None = None
    """Whose session asks, in place of the owner's token."""


def _reply(request):
    return next((CALLS[word] for word in CALLS if word in request.text and not request.results), say("Done"))


@contextmanager
def needs_of(world):
    with ExitStack() as stack:
        mocks = map(stack.enter_context, (ScriptedModel(_reply), serving(), searching()))
        yield _Needs(world, *mocks)


class _Needs:
    def __init__(self, world, model, remote, searchers):
        self._world, self._model, self._remote, self._searchers = world, model, remote, searchers
        self._server, self._ok, self._numbers = world.server, world.server.owner.ok, count()
        self._project = self._ok("POST", "/projects", {"name": "Needs"})["id"]
        self._agent = self._new_agent()
        ScriptedEngine(world.server.yard, sign_in=["login.json"], **{"keys.SCRIPTED_KEY": ""})

    def _name(self):
        return f"name{next(self._numbers)}"

    def _new_agent(self):
        new = {"agents": [{"name": self._name()}]}
        return self._ok("POST", f"/projects/{self._project}/agents", new)[0]["id"]

    def _chat(self, text):
        new = {"text": text, "options": {"model": "scripted", "base_url": self._model.url, "guard": "auto"}}
        started = self._ok("POST", f"/agents/{self._agent}/conversations", new)
        return self._server.owner.at_rest(started["id"])["id"]

    def _invitation(self):
        return token_in(self._ok("POST", f"/projects/{self._project}/invitations", {}))

    @cached_property
    def _member(self):
        return self._server.invite("member", self._project)

    # Accounts

    def sign_in(self):
        email = self._server.invite("member", self._project).email
        return Given(body={"email": email, "password": PASSWORD})

    def reset_password(self):
        link = self._ok("POST", "/password-resets", {"email": self._member.email})
        return Given(body={"token": token_in(link)})

    def create_owner(self):
        """An installation has only one such link, so another kind is made into one."""
        token = self.reset_password().body["token"]
        self._server.yard.sql("UPDATE credentials SET kind = 'welcome' WHERE kind = 'reset'")
        del self._member  # whose email changes
        return Given(body=account(self._name(), token))

    def join_by_invitation(self):
        return Given(body=account(self._name(), self._invitation()))

    def accept_invitation(self):
        return Given(body={"token": self._invitation()}, by=self._server.invite("member"))

    def change_password(self):
        return Given(by=self._server.invite("member", self._project))

    # Computers and engines

    def start_pairing(self):
        self._server.yard.sql("DELETE FROM pairings")
        return Given(body={"name": self._name(), "system": "Linux", "account": "ada"})

    def preview_pairing(self):
        self.start_pairing()
        code = begin(self._server, self._name())["code"]
        return Given(body={"code": code}, by=self._server.invite("member", self._project))

    confirm_pairing = decline_pairing = preview_pairing

    def sign_in_to_engine(self):
        return Given({"engine": ScriptedEngine.name})

    def check_engine(self):
        self._ok("PUT", f"/engines/{ScriptedEngine.name}/sign-in", {"key": "a-key"})
        return self.sign_in_to_engine()

    sign_out_of_engine = check_engine

    # Conversations

    def answer_decision(self):
        [asked] = of_type(self._server.owner.events(self._chat("Ask")), "decision_requested")
        return Given({"decision": asked["decision"]})

    def update_queued_message(self):
        self._ok(
            "POST",
            f"/conversations/{(chat := self._chat('Ask'))}/messages",
            {"text": "Next", "delivery": "queue"},
        )
        self._server.owner.at_rest(chat)
        queued = of_type(self._server.owner.events(chat), "message_sent")[-1]["seq"]
        return Given({"conversation": chat, "message": queued})

    remove_queued_message = update_queued_message

    @cached_property
    def _listening(self):
        chat = self._chat("Serve")
        [listening] = eventually(lambda: self._ok("GET", f"/conversations/{chat}/ports"))
        return {"conversation": chat, "port": listening["port"]}

    def forward_port(self):
        return Given(self._listening, {"port": self._listening["port"]})

    def stop_forward(self):
        self._ok(
            "POST",
            "/conversations/{conversation}/forwards".format(**self._listening),
            self.forward_port().body,
        )
        return Given(self._listening)

    def set_web_search(self):
        return Given(body={"url": f"{self._searchers.url}/searxng"})

    # Packages, MCP servers and their apps

    def install_package(self):
        (folder := self._server.yard.folder / (name := self._name())).mkdir()
        (folder / "workyard.toml").write_text(f'name = "{name}"')
        return Given(body={"folder": str(folder)})

    def add_package(self):
        file = {"params": {"path": f"{(name := self._name())}/workyard.toml"}, "content": f'name = "{name}"'}
        self._server.owner.put(f"/workspaces/{self._world.ids['workspace']}/files/content", **file)
        return Given(body={"path": name})

    @cached_property
    def _gadget(self):
        folder = write_gadget(self._server.yard.folder / "gadget")
        self._ok("POST", f"/projects/{self._project}/packages/install", {"folder": folder})
        servers = self._ok("GET", f"/projects/{self._project}/mcp-servers")
        return next(server["id"] for server in servers if "box" in server["name"])

    @cached_property
    def _shown(self):
        assert self._gadget
        [shown] = of_type(self._server.owner.events(chat := self._chat("Show")), "tool_finished")
        return Given({"conversation": chat}, {"seq": shown["seq"]})

    def open_mcp_app(self):
        return self._shown

    def renew_app_lease(self):
        app = self._ok(
            "POST", "/conversations/{conversation}/apps".format(**self._shown.ids), self._shown.body
        )
        return Given({"lease": app["lease"]}, by=self._server.owner)

    call_from_app = end_app_lease = renew_app_lease

    def read_app_resource(self):
        return self.renew_app_lease()._replace(body={"uri": "gadget://listed"})

    def get_app_call(self):
        lease = self.renew_app_lease().ids["lease"]
        asked = self._ok("POST", f"/app-leases/{lease}/calls", {"tool": "count"})
        return Given({"lease": lease, "call": asked["id"]}, by=self._server.owner)

    withdraw_app_call = get_app_call

    def check_mcp_server(self):
        return Given({"server": self._gadget})

    def upload_mcp_resource(self):
        return Given({"server": self._gadget}, {"server": self._gadget, "uri": "gadget://listed"})

    def attach_mcp_resource(self):
        task = self._ok("POST", f"/projects/{self._project}/tasks", {"title": "Attach"})["id"]
        return Given({"server": self._gadget, "task": task}, self.upload_mcp_resource().body)

    def render_mcp_prompt(self):
        return Given({"server": self._gadget}, {"server": self._gadget, "name": "greet"})

    @cached_property
    def _with_oauth(self):
        new = {"name": "remote", "spec": {"url": f"{self._remote.url}/mcp"}}
        return self._ok("POST", f"/projects/{self._project}/mcp-servers", new)["id"]

    def start_mcp_sign_in(self):
        return Given({"server": self._with_oauth})

    sign_out_of_mcp_server = start_mcp_sign_in

    def finish_mcp_sign_in(self):
        page = self._ok("POST", f"/mcp-servers/{self._with_oauth}/sign-in", {"origin": "http://localhost"})
        return Given(body={"url": httpx2.get(page["url"], trust_env=False).headers["location"]})

    # What may be saved only over the version that was read

    def set_skill(self):
        return Given(body={"version": self._ok("GET", f"/skills/{self._world.ids['skill']}")["version"]})

    def set_grants(self):
        made = self._ok("POST", "/projects", {"name": self._name()})
        return Given({"scope": made["id"]})

    def update_tools(self):
        return Given({"agent": self._new_agent()})

    # Runs

    def create_run_profile(self):
        return Given({"project": self._project}, by=self._server.invite("member", self._project))

    def run_workflow(self):
        new = {
            "name": self._name(),
            "instructions": "Go",
            "trigger": {"kind": "webhook"},
            "agent": self._agent,
        }
        return Given({"workflow": self._ok("POST", f"/projects/{self._project}/workflows", new)["id"]})

    def resume_run(self):
        self._ok("PATCH", f"/projects/{self._project}/queue", {"paused": True})
        return Given(
            {
                "run": self._ok(
                    "POST", f"/projects/{self._project}/runs", {"task": {"title": "Go"}, "agent": self._agent}
                )["id"]
            }
        )
