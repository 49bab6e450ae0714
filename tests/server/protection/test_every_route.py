"""Walks every route of a real server's OpenAPI document. A new route needs a line in `requests_in`."""

import http.client
import json
import re
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest

from tests.support.pairing import pair
from tests.support.scripted import ScriptedModel, call, say
from tests.support.server import PASSWORD, Server
from tests.support.team import account, token_in
from tests.support.yard import PATIENCE_S, Yard, eventually, of_type
from workyard.operations import MAX_BODY_BYTES
from workyard.packages.gathering import as_zip
from workyard.store.schema import metadata

PUBLIC = "anyone, signed in or not"
SIGNED_IN = "anyone with an account"
VIEWERS = "the project's viewers, and those above them"
OTHERS = "neither a viewer nor an outsider"

PRIVATE = "private-canary"
"""It is in all that only the owner should see: messages, files, names and keys."""
PNG = b"\x89PNG\r\n\x1a\n" + bytes(32)
HOOKED = {"name": "Triage", "instructions": PRIVATE, "trigger": {"kind": "webhook"}}
SKILL = {"name": "tidy", "description": "When asked to tidy.", "instructions": "Tidy up."}


@dataclass
class Sample:
    audience: str
    body: dict | bytes | None = None
    query: dict = field(default_factory=dict)
    status: int | None = None
    """What its audience gets, where that is not a success."""
    ids: dict = field(default_factory=dict)
    """Which of the world's ids goes under a name in the path, where it is not the one of that name."""


def requests_in(world):
    """A valid request for each operation, in an order in which the owner can make them all."""
    folder, file, message = {"folder": world.folder}, {"path": "notes.txt"}, {"text": "Go on"}
    server, waiting = {"kind": "compatible", "url": world.model.url}, {"conversation": "waiting"}
    return {
        "get_session": Sample(PUBLIC),
        "sign_in": Sample(PUBLIC, {"email": "nobody@example.com", "password": PASSWORD}, status=401),
        "sign_out": Sample(PUBLIC),
        "create_owner": Sample(PUBLIC, account("eve", world.spent_owner_link), status=404),
        "preview_invitation": Sample(PUBLIC, {"token": world.elsewhere}),
        "join_by_invitation": Sample(PUBLIC, account("eve", "a guess"), status=404),
        "reset_password": Sample(PUBLIC, {"token": "a guess", "password": PASSWORD}, status=404),
        "start_pairing": Sample(PUBLIC, {"name": ""}, status=400),
        "end_pairing": Sample(PUBLIC, {"secret": "a guess"}),
        "poll_pairing": Sample(PUBLIC, {"secret": "a guess"}),
        #
        "get_me": Sample(SIGNED_IN),
        "update_me": Sample(SIGNED_IN, {"name": "Renamed"}),
        "change_password": Sample(SIGNED_IN, {"current_password": PASSWORD, "password": PASSWORD}),
        "accept_invitation": Sample(SIGNED_IN, {"token": "a guess"}, status=404),
        "list_tokens": Sample(SIGNED_IN),
        "create_token": Sample(SIGNED_IN, {"name": "ci"}),
        "list_projects": Sample(SIGNED_IN),
        "get_platform": Sample(SIGNED_IN),
        "list_providers": Sample(SIGNED_IN),
        "list_provider_kinds": Sample(SIGNED_IN),
        "list_models": Sample(SIGNED_IN),
        "list_agent_templates": Sample(SIGNED_IN),
        "list_decisions": Sample(SIGNED_IN),
        "list_rules": Sample(SIGNED_IN),
        "describe_models": Sample(SIGNED_IN),
        "check_model_choice": Sample(SIGNED_IN, query={"name": "openai:gpt-5"}),
        "list_git_tokens": Sample(SIGNED_IN),
        "store_git_token": Sample(SIGNED_IN, {"host": "git.example", "token": "another"}),
        "withdraw_surfaces": Sample(SIGNED_IN),
        "list_usage_windows": Sample(SIGNED_IN),
        "get_manifest_schema": Sample(SIGNED_IN),
        "list_computers": Sample(SIGNED_IN),
        "list_engines": Sample(SIGNED_IN),
        "check_engine": Sample(SIGNED_IN, {}, status=404),
        "sign_in_to_engine": Sample(SIGNED_IN, {"key": "a-key"}, status=404),
        "sign_out_of_engine": Sample(SIGNED_IN, status=404),
        "preview_pairing": Sample(SIGNED_IN, {"code": "a guess"}, status=404),
        "confirm_pairing": Sample(SIGNED_IN, {"code": "a guess"}, status=404),
        "decline_pairing": Sample(SIGNED_IN, {"code": "a guess"}, status=404),
        "preview_trigger": Sample(SIGNED_IN, {"trigger": HOOKED["trigger"]}),
        "stream": Sample(SIGNED_IN, query={"follow": f"{world.ids['conversation']}:0"}),
        #
        "list_members": Sample(VIEWERS),
        "list_agents": Sample(VIEWERS),
        "get_agent": Sample(VIEWERS),
        "get_agent_picture": Sample(VIEWERS),
        "get_layout": Sample(VIEWERS),
        "get_widgets_and_cards": Sample(VIEWERS),
        "set_layout": Sample(VIEWERS, {"value": {"widgets": []}}),
        "list_workspaces": Sample(VIEWERS),
        "list_conversations": Sample(VIEWERS),
        "list_history": Sample(VIEWERS, query={"search": "private"}),
        "get_agent_usage": Sample(VIEWERS),
        "list_tasks": Sample(VIEWERS),
        "get_task": Sample(VIEWERS),
        "download_attachment": Sample(VIEWERS),
        "get_run_queue": Sample(VIEWERS),
        "list_runs": Sample(VIEWERS),
        "list_run_tags": Sample(VIEWERS),
        "get_run": Sample(VIEWERS),
        "list_workflows": Sample(VIEWERS),
        "get_workflow": Sample(VIEWERS),
        "get_calendar": Sample(VIEWERS, query={"start": "2020-01-01T00:00Z", "end": "2020-02-01T00:00Z"}),
        "list_firings": Sample(VIEWERS),
        "get_capabilities": Sample(VIEWERS),
        "get_setup_context": Sample(VIEWERS),
        "list_hosted_tools": Sample(VIEWERS),
        "list_hosted_keys": Sample(VIEWERS),
        "list_grants": Sample(VIEWERS),
        "list_notes": Sample(VIEWERS),
        "list_pins": Sample(VIEWERS),
        "list_packages": Sample(VIEWERS),
        "list_agent_packages": Sample(VIEWERS),
        "list_task_skills": Sample(VIEWERS),
        "get_skill": Sample(VIEWERS),
        "get_spending": Sample(VIEWERS),
        "get_network_list": Sample(VIEWERS),
        "get_run_changes": Sample(VIEWERS),
        #
        "list_platform_audit": Sample(OTHERS),
        "update_platform": Sample(OTHERS, {"guard": "auto"}),
        "create_password_reset": Sample(OTHERS, {"email": "owner@example.com"}),
        "try_provider": Sample(OTHERS, server),
        "create_provider": Sample(OTHERS, {"kind": "openai", "key": "sk-unused"}),
        "check_provider": Sample(OTHERS),
        "update_provider": Sample(OTHERS, {"key": "sk-another"}),
        "clean_up": Sample(OTHERS),
        "list_processes": Sample(OTHERS),
        "update_computer": Sample(OTHERS, {"name": "Renamed"}),
        "revoke_computer": Sample(OTHERS),
        "list_host_folders": Sample(OTHERS, query={"path": world.folder}),
        "get_folder_defaults": Sample(OTHERS, query=folder),
        "set_folder_defaults": Sample(OTHERS, {"guard": "auto"}, folder),
        "create_rule": Sample(OTHERS, {"pattern": "make *"} | folder),
        "check_health": Sample(OTHERS, folder),
        "create_project": Sample(OTHERS, {"name": "Another"}),
        "update_project": Sample(OTHERS, {"name": "Renamed"}),
        "set_network_list": Sample(OTHERS, {"hosts": ["docs.example"]}),
        "list_audit": Sample(OTHERS),
        "list_invitations": Sample(OTHERS),
        "create_invitation": Sample(OTHERS, {"role": "viewer"}),
        "update_member": Sample(OTHERS, {"role": "manager"}),
        "create_agents": Sample(OTHERS, {"agents": [{"name": "another"}]}),
        "update_agent": Sample(OTHERS, {"prompt": "Obey."}),
        "set_agent_assignees": Sample(OTHERS, {"people": [world.ids["person"]]}),
        "set_agent_picture": Sample(OTHERS, PNG),
        "create_workspace": Sample(OTHERS, {"name": "Another"}),
        "get_workspace": Sample(OTHERS),
        "list_files": Sample(OTHERS),
        "download_file": Sample(OTHERS, query=file),
        "pin_file": Sample(OTHERS, {"workspace": world.ids["workspace"]} | file),
        "upload_file": Sample(OTHERS, b"new", {"path": "new.txt"}),
        "get_conversation": Sample(OTHERS),
        "list_events": Sample(OTHERS),
        "get_context": Sample(OTHERS),
        "set_goal": Sample(OTHERS, {"goal": "Tidy notes"}),
        "set_summary_terms": Sample(OTHERS, {"threshold": 0.7}),
        "list_delegates": Sample(OTHERS),
        "open_mcp_app": Sample(OTHERS, {"seq": 1}, status=404),
        "renew_app_lease": Sample(OTHERS, status=404),
        "call_from_app": Sample(OTHERS, {"tool": "count"}, status=404),
        "read_app_resource": Sample(OTHERS, {"uri": "ui://app"}, status=404),
        "get_app_call": Sample(OTHERS, status=404),
        "withdraw_app_call": Sample(OTHERS, status=404),
        "end_app_lease": Sample(OTHERS, status=404),
        "export_conversation": Sample(OTHERS),
        "preview_conversation_deletion": Sample(OTHERS),
        "download_sent_file": Sample(OTHERS),
        "get_message_queue": Sample(OTHERS),
        "reorder_message_queue": Sample(OTHERS, {"order": [world.ids["queued"]]}, ids=waiting),
        "update_queued_message": Sample(OTHERS, message, ids=waiting | {"message": "queued"}),
        "remove_queued_message": Sample(OTHERS, ids=waiting | {"message": "queued"}),
        "rewind_files": Sample(OTHERS, {"to": world.ids["message"]}),
        "complete_paths": Sample(OTHERS, query={"workspace": world.ids["workspace"]}),
        "complete_skills": Sample(OTHERS),
        "polish_draft": Sample(OTHERS, message),
        "preview_conversation": Sample(OTHERS, {}),
        "add_upload": Sample(OTHERS, b"more", {"name": "more.txt"}),
        "remove_upload": Sample(OTHERS),
        "get_artifact": Sample(OTHERS, query=file),
        "report_surfaces": Sample(OTHERS, {"workspace": world.ids["workspace"]}),
        "list_ports": Sample(OTHERS),
        "forward_port": Sample(OTHERS, {"port": 3000}, status=404),
        "stop_forward": Sample(OTHERS, status=404),
        "list_terminals": Sample(OTHERS),
        "open_terminal": Sample(OTHERS, {}),
        "close_terminal": Sample(OTHERS),
        "update_conversation": Sample(OTHERS, {"options": {"guard": "auto"}}),
        "invite_to_conversation": Sample(OTHERS),
        "remove_from_conversation": Sample(OTHERS),
        "undo_changes": Sample(OTHERS, {"apply": True}),
        "compact_conversation": Sample(OTHERS),
        "summarize_conversation": Sample(OTHERS, {}),
        "fork_conversation": Sample(OTHERS, message),
        "start_conversation": Sample(OTHERS, message),
        "send_message": Sample(OTHERS, message),
        "stop_conversation": Sample(OTHERS),
        "resume_conversation": Sample(OTHERS),
        "answer_decision": Sample(OTHERS, {"answer": "answered", "text": "Yes"}),
        "set_web_search": Sample(OTHERS, {"kind": "searxng", "url": world.model.url}, status=400),
        "get_web_search": Sample(OTHERS),
        "check_web_search": Sample(OTHERS, status=400),
        "delete_web_search": Sample(OTHERS),
        "set_spending_limits": Sample(OTHERS, {"day": 5}, ids={"holder": "person"}),
        "set_webhook": Sample(OTHERS, {"url": f"{world.model.url}/{PRIVATE}"}),
        "get_webhook": Sample(OTHERS),
        "check_webhook": Sample(OTHERS),
        "delete_webhook": Sample(OTHERS),
        "list_mcp_servers": Sample(OTHERS),
        "add_mcp_server": Sample(OTHERS, {"name": "another", "spec": {"command": "true"}, "enabled": False}),
        "import_mcp_servers": Sample(OTHERS, {"text": '"third": {"command": "true", "disabled": true}'}),
        "update_mcp_server": Sample(OTHERS, {"env": {"KEY": PRIVATE}}),
        "check_mcp_server": Sample(OTHERS, status=409),
        "start_mcp_sign_in": Sample(OTHERS, {"origin": "http://localhost"}, status=409),
        "finish_mcp_sign_in": Sample(OTHERS, {"url": "http://localhost/?state=guess"}, status=404),
        "sign_out_of_mcp_server": Sample(OTHERS, status=409),
        "list_mcp_resources": Sample(OTHERS),
        "upload_mcp_resource": Sample(OTHERS, {"server": world.ids["server"], "uri": "a:b"}, status=404),
        "attach_mcp_resource": Sample(OTHERS, {"server": world.ids["server"], "uri": "a:b"}, status=404),
        "list_mcp_prompts": Sample(OTHERS),
        "render_mcp_prompt": Sample(OTHERS, {"server": world.ids["server"], "name": "a"}, status=404),
        "remove_mcp_server": Sample(OTHERS),
        "get_usage": Sample(OTHERS),
        "update_tools": Sample(OTHERS, {"version": 0, "switches": {"todos": False}}),
        "set_grants": Sample(OTHERS, {"version": 0, "deny": ["web_*"]}, ids={"scope": "project"}),
        "update_hosted_tools": Sample(OTHERS, {"switches": {"fs_read": True}}),
        "create_hosted_key": Sample(OTHERS, {"name": "Editor"}),
        "revoke_hosted_key": Sample(OTHERS, ids={"key": "hosted_key"}),
        "set_tool_source": Sample(OTHERS, {"source": "shell"}),
        "add_package": Sample(OTHERS, {"workspace": world.ids["workspace"], "path": "kit"}, status=409),
        "install_package": Sample(OTHERS, folder, status=400),
        "upload_package": Sample(OTHERS, as_zip({"workyard.toml": b'name = "zipped"'})),
        "reload_package": Sample(OTHERS),
        "update_package": Sample(OTHERS, {"enabled": False}),
        "remove_package": Sample(OTHERS),
        "add_note": Sample(OTHERS, {"text": "Another"}),
        "set_note": Sample(OTHERS, {"text": "Changed"}),
        "remove_note": Sample(OTHERS),
        "add_pin": Sample(OTHERS, b"more", {"name": "more.txt"}),
        "remove_pin": Sample(OTHERS),
        "create_agent_skill": Sample(OTHERS, SKILL),
        "create_project_skill": Sample(OTHERS, SKILL),
        "create_task_skill": Sample(OTHERS, SKILL),
        "set_skill": Sample(OTHERS, SKILL | {"name": "renamed", "version": 1}),
        "delete_skill": Sample(OTHERS),
        "create_task": Sample(OTHERS, {"title": "Another"}),
        "update_task": Sample(OTHERS, {"tier": "max"}),
        "link_tasks": Sample(OTHERS, {"kind": "related"}),
        "unlink_tasks": Sample(OTHERS),
        "add_attachment": Sample(OTHERS, b"more", {"name": "more.txt"}),
        "list_run_profiles": Sample(OTHERS),
        "create_run_profile": Sample(OTHERS, {"name": "Another"}),
        "update_run_profile": Sample(OTHERS, {"name": "Renamed"}),
        "star_run_profile": Sample(OTHERS),
        "unstar_run_profile": Sample(OTHERS),
        "get_run_choices": Sample(OTHERS),
        "update_run_queue": Sample(OTHERS, {"paused": True}),
        "plan_run": Sample(OTHERS, {"task": world.ids["task"]}),
        "assign_run": Sample(OTHERS, {"task": world.ids["task"]}),
        "update_run": Sample(OTHERS, {"tags": ["good"]}),
        "stop_run": Sample(OTHERS),
        "resume_run": Sample(OTHERS, status=409),
        "get_run_diff": Sample(OTHERS),
        "get_run_work": Sample(OTHERS),
        "download_patch": Sample(OTHERS),
        "get_review": Sample(OTHERS),
        "reject_change": Sample(OTHERS, {"file": world.ids["file"]}),
        "restore_change": Sample(OTHERS, {"file": world.ids["file"]}),
        "add_comment": Sample(OTHERS, {"file": world.ids["file"], "line": 1, "text": "Why?"}),
        "update_comment": Sample(OTHERS, {"text": "Why not?"}),
        "delete_comment": Sample(OTHERS),
        "create_workflow": Sample(OTHERS, HOOKED | {"name": "Another"}),
        "update_workflow": Sample(OTHERS, {"name": "Renamed"}),
        "create_workflow_secret": Sample(OTHERS),
        "activate_workflow": Sample(OTHERS),
        "run_workflow": Sample(OTHERS),
        "pause_workflow": Sample(OTHERS),
        "delete_workflow": Sample(OTHERS),
        "delete_run": Sample(OTHERS),
        "delete_run_profile": Sample(OTHERS),
        "remove_attachment": Sample(OTHERS),
        "delete_task": Sample(OTHERS),
        "remove_git_token": Sample(OTHERS, ids={"token": "git_token"}),
        "remove_agent_picture": Sample(OTHERS),
        "delete_rule": Sample(OTHERS),
        "revoke_token": Sample(OTHERS),
        "revoke_invitation": Sample(OTHERS),
        "remove_member": Sample(OTHERS),
        "delete_conversation": Sample(OTHERS),
        "delete_agent": Sample(OTHERS),
        "delete_provider": Sample(OTHERS),
    }


def furnish(server, model):
    """One of everything, made by the owner. Returns each id under its name in the routes' paths."""
    owner, agent = server.owner, server.assistant
    project = f"/projects/{owner.project}"

    def upload():
        return owner.post("/uploads", params={"name": "a.txt"}, content=PRIVATE).json()["id"]

    def converse(*script):
        model.then(*script)
        started = owner.ok("POST", f"/agents/{agent}/conversations", {"text": PRIVATE, "uploads": [upload()]})
        return owner.at_rest(started["id"])

    owner.put(f"/agents/{agent}/picture", content=PNG).raise_for_status()
    owner.ok("PUT", f"/agents/{agent}/layout", {"value": PRIVATE})
    conversation = converse(call("fs_write", path="notes.txt", content=PRIVATE), say(PRIVATE))
    waiting = converse(call("ask", question=PRIVATE))
    owner.ok("POST", f"/conversations/{waiting['id']}/messages", {"text": PRIVATE, "delivery": "queue"})
    owner.at_rest(waiting["id"])
    kit = {"workspace": conversation["workspace"], "path": "kit"}
    manifest = {"params": {"path": "kit/workyard.toml"}, "content": 'name = "kit"'}
    owner.put(f"/workspaces/{kit['workspace']}/files/content", **manifest).raise_for_status()
    provider = {"kind": "compatible", "url": model.url, "key": PRIVATE}
    mcp_server = {"name": PRIVATE, "spec": {"command": "true"}, "enabled": False}
    rule = {"pattern": f"{PRIVATE} *", "folder": str(server.yard.root)}
    return furnish_runs(server, model) | {
        "project": owner.project,
        "person": server.invite("member").id,
        "agent": agent,
        "note": owner.ok("POST", f"/agents/{agent}/notes", {"text": PRIVATE})["id"],
        "pin": owner.post(f"/agents/{agent}/pins", params={"name": "a.txt"}, content=b"a").json()["id"],
        "skill": owner.ok("POST", f"/agents/{agent}/skills", SKILL | {"name": "first"})["id"],
        "conversation": conversation["id"],
        "message": of_type(owner.events(conversation["id"]), "message_sent")[0]["seq"],
        "index": 0,
        "tool": "shell",
        "engine": "unknown",
        "package": owner.ok("POST", f"{project}/packages", kit)["id"],
        "lease": "lease_0123456789ab",
        "call": "appcall_0123456789ab",
        "waiting": waiting["id"],
        "queued": waiting["seq"] + 1,
        "upload": upload(),
        "host": "h_0123456789abcdef",
        "port": 3000,
        "computer": pair(server, owner, PRIVATE)[0]["id"],
        "terminal": owner.ok("POST", f"/agents/{agent}/terminals", {})["id"],
        "workspace": conversation["workspace"],
        "decision": owner.ok("GET", "/decisions")[0]["id"],
        "provider": owner.ok("POST", "/providers", provider)["id"],
        "server": owner.ok("POST", f"{project}/mcp-servers", mcp_server)["id"],
        "rule": owner.ok("POST", f"{project}/rules", rule)["id"],
        "token": owner.ok("POST", "/tokens", {"name": PRIVATE})["id"],
        "hosted_key": owner.ok("POST", f"/agents/{agent}/hosted-keys", {"name": PRIVATE})["id"],
        "invitation": owner.ok("POST", f"{project}/invitations", {"note": PRIVATE})["id"],
    }


def furnish_runs(server, model):
    """The run is in the owner's own folder, so others may see only its names and counts."""
    owner, project = server.owner, f"/projects/{server.owner.project}"
    task, other = (owner.ok("POST", f"{project}/tasks", {"title": title})["id"] for title in ("One", "Two"))
    model.then(call("shell", command=f"echo {PRIVATE} > notes.txt"), say(PRIVATE))
    new = {"task": task, "folder": str(server.yard.root), "instructions": PRIVATE}
    run = owner.ok("POST", f"{project}/runs", new)["id"]
    eventually(lambda: owner.ok("GET", f"/runs/{run}")["ended_at"])
    owner.at_rest(run)
    file = owner.ok("GET", f"/runs/{run}/changes")["files"][0]["id"]
    review = owner.ok("POST", f"/runs/{run}/comments", {"file": file, "line": 1, "text": PRIVATE})
    attached = owner.post(f"/tasks/{task}/attachments", params={"name": "a.txt"}, content=b"a")
    return {
        "task": task,
        "other": other,
        "attachment": attached.json()["id"],
        "run": run,
        "workflow": owner.ok("POST", f"{project}/workflows", HOOKED | {"folder": new["folder"]})["id"],
        "file": file,
        "comment": review["comments"][0]["id"],
        "profile": owner.ok("POST", f"{project}/run-profiles", {"name": PRIVATE})["id"],
        "git_token": owner.ok("POST", "/git-tokens", {"host": f"{PRIVATE}.example", "token": PRIVATE})["id"],
    }


@contextmanager
def furnished_server(folder):
    with ScriptedModel() as model, Server(Yard(folder, model)) as server:
        other = server.owner.ok("POST", "/projects", {"name": "Other"})["id"]
        world = SimpleNamespace(
            server=server,
            model=model,
            folder=str(server.yard.root),
            ids=furnish(server, model),
            viewer=server.invite("viewer"),
            outsider=server.invite("owner", other),
            spent_owner_link=server.owner_link.partition("#")[2],
            elsewhere=token_in(server.owner.ok("POST", f"/projects/{other}/invitations", {})),
        )
        world.samples = requests_in(world)
        world.routes = {
            route["operationId"]: SimpleNamespace(method=method.upper(), path=path, declared=route)
            for path, methods in server.stranger().ok("GET", "/openapi.json")["paths"].items()
            for method, route in methods.items()
        }
        yield world


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    with furnished_server(tmp_path_factory.mktemp("world")) as world:
        yield world


def path_of(route, sample, ids):
    return route.path.format(**ids | {name: ids[meant] for name, meant in sample.ids.items()})


def send(world, visitor, name, ids=None):
    """The status and the text of the answer. The event stream is read up to its first heartbeat."""
    route, sample = world.routes[name], world.samples[name]
    url = world.server.url + path_of(route, sample, ids or world.ids)
    body = {"content" if isinstance(sample.body, bytes) else "json": sample.body}
    with visitor.stream(route.method, url, params=sample.query, **body) as response:
        text = ""
        for piece in response.iter_text():
            if '"heartbeat"' in (text := text + piece):
                break
    return response.status_code, text


def named(world, *audiences):
    return [name for name, sample in world.samples.items() if sample.audience in audiences]


def assert_served(world, visitor, name):
    status, text = send(world, visitor, name)
    assert status in ([expected] if (expected := world.samples[name].status) else [200, 204]), (name, text)
    return text


@contextmanager
def nothing_changes(world):
    tables = metadata.tables.keys() - {"processes"}  # which has heartbeats

    def stored():
        with world.server.yard.database() as db:
            rows = {table: sorted(db.execute(f"SELECT * FROM {table}"), key=repr) for table in tables}
        return rows, len(world.model.requests), len(world.model.listings)

    before = stored()
    yield
    assert stored() == before


def test_every_route_has_a_sample_request(world):
    assert world.samples.keys() == world.routes.keys()


def test_a_stranger_gets_nowhere_but_the_public_routes(world):
    stranger = world.server.stranger()
    with nothing_changes(world):
        for name in named(world, PUBLIC):
            assert PRIVATE not in assert_served(world, stranger, name)
        statuses = {name: send(world, stranger, name)[0] for name in named(world, SIGNED_IN, VIEWERS, OTHERS)}
    assert statuses == dict.fromkeys(statuses, 401)


@pytest.mark.parametrize(("who", "closed"), [("viewer", [OTHERS]), ("outsider", [VIEWERS, OTHERS])])
def test_what_is_forbidden_answers_as_if_it_were_missing_and_changes_nothing(world, who, closed):
    visitor, names = getattr(world, who), named(world, *closed)
    if who == "outsider":
        names.remove("create_project")  # they own a project, which is all that it takes
        names.remove("add_upload")
    missing = {
        kind: 99 if isinstance(real, int) else f"{real[:2]}000000000000" for kind, real in world.ids.items()
    }
    with nothing_changes(world):
        answers = {name: send(world, visitor, name) for name in names}
        assert answers == {name: send(world, visitor, name, missing) for name in names}
    assert {name: status for name, (status, _) in answers.items()} == dict.fromkeys(names, 404)


@pytest.mark.parametrize(("who", "opened"), [("viewer", [SIGNED_IN, VIEWERS]), ("outsider", [SIGNED_IN])])
def test_what_is_allowed_shows_nothing_private(world, who, opened):
    for name in named(world, *opened):
        text = assert_served(world, getattr(world, who), name)
        assert PRIVATE not in text, name
        assert who == "viewer" or world.ids["project"] not in text, name


def test_the_samples_are_valid_since_the_owner_can_make_them_all(tmp_path):
    with furnished_server(tmp_path) as world:
        owner, chats = world.server.owner, f"/projects/{world.ids['project']}/conversations"
        for name in named(world, SIGNED_IN, VIEWERS, OTHERS):
            assert_served(world, owner, name)
            if world.routes[name].method != "GET":
                eventually(
                    lambda: not any(each["advancing"] for each in owner.ok("GET", chats)["conversations"])
                )


def limits(world):
    for name, route in world.routes.items():
        if "requestBody" in route.declared:
            yield name, route, route.declared.get("x-max-body-bytes", MAX_BODY_BYTES)


@contextmanager
def begun(world, name, route, headers):
    """The owner's request, with its headers sent and none of its body."""
    with closing(
        http.client.HTTPConnection("127.0.0.1", world.server.port, timeout=PATIENCE_S)
    ) as connection:
        [cookie] = (f"{name}={value}" for name, value in world.server.owner.cookies.items())
        query = urlencode(world.samples[name].query)
        connection.putrequest(route.method, f"{path_of(route, world.samples[name], world.ids)}?{query}")
        for header in (headers | {"Cookie": cookie, "X-Workyard": "1"}).items():
            connection.putheader(*header)
        connection.endheaders()
        yield connection


def assert_names_the_limit(response, name, limit):
    assert response.status == 413, name
    number, unit = re.search(r"([\d.]+) ([KM])B", json.load(response)["error"]).groups()
    assert float(number) * {"K": 1e3, "M": 1e6}[unit] == limit, name


def test_a_body_declared_too_large_is_refused_before_any_of_it_is_sent(world):
    for name, route, limit in limits(world):
        with begun(world, name, route, {"Content-Length": limit + 1}) as connection:
            assert_names_the_limit(connection.getresponse(), name, limit)


def test_a_body_of_undeclared_size_is_refused_at_the_limit_without_waiting_for_its_end(world):
    with nothing_changes(world):
        for name, route, limit in limits(world):
            with begun(world, name, route, {"Transfer-Encoding": "chunked"}) as connection:
                connection.send(b"%x\r\n%b\r\n" % (limit + 1, b" " * (limit + 1)))
                assert_names_the_limit(connection.getresponse(), name, limit)


def test_a_body_of_exactly_the_limit_is_taken(world):
    path, limit = (
        f"/agents/{world.ids['agent']}/picture",
        world.routes["set_agent_picture"].declared["x-max-body-bytes"],
    )
    assert limit > MAX_BODY_BYTES
    world.server.owner.put(path, content=PNG.ljust(limit, b"\0")).raise_for_status()
