"""`workyard.Client`: every operation, as a typed method."""

import inspect
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from typing import Concatenate, ParamSpec, Self, TypeVar

import httpx2

from workyard.agents import layouts, notes, pictures, pins, roster, studio, templates
from workyard.cards import apps, calls, leases, resources
from workyard.cards import listing as card_listing
from workyard.client import wire
from workyard.client.api import Operation
from workyard.cluster import listing as cluster_listing
from workyard.computers import codes
from workyard.computers import listing as computer_listing
from workyard.conversations import (
    cleaning,
    context,
    decisions,
    defaults,
    deleting,
    health,
    listing,
    presenting,
    rules,
    sharing,
    starting,
    talk,
    upkeep,
)
from workyard.conversations.composing import completing, inbox, polishing, uploads
from workyard.conversations.delegation import delegates
from workyard.conversations.equipping import capabilities, granting, setup_context
from workyard.conversations.forks import forking, rewinding
from workyard.conversations.metering import limiting, usage, windows
from workyard.conversations.stream import Appended, Notice
from workyard.engines import checking, signing
from workyard.engines import listing as engine_listing
from workyard.errors import WorkyardError
from workyard.history import browsing, exporting
from workyard.hosting import keys, selection
from workyard.instance import picking, platform, providers, search, setup
from workyard.mcp import importing, offers, servers, signing_in
from workyard.packages import listing as package_listing
from workyard.packages import managing
from workyard.ports import opening as port_opening
from workyard.projects import accounts, audit, directory, invitations, members, network, tokens
from workyard.proxies import Http, client_for
from workyard.runs import control, evidence
from workyard.runs import deleting as run_deleting
from workyard.runs import listing as run_listing
from workyard.runs.announcing import setup as webhook_setup
from workyard.runs.assigning import enqueuing
from workyard.runs.profiles import keeping as profile_keeping
from workyard.runs.reviewing import changes, comments, rejecting, review, work
from workyard.settings import load_settings
from workyard.skills import writing
from workyard.sockets import address_of
from workyard.surfaces import showing
from workyard.tasks import attachments, links, skills
from workyard.tasks import listing as task_listing
from workyard.tasks import writing as task_writing
from workyard.terminals import opening
from workyard.workflows import calendar, hooks, keeping
from workyard.workflows import listing as workflow_listing
from workyard.workflows import starting as workflow_starting
from workyard.workspaces import choosing, files, pinning
from workyard.workspaces.git import tokens as git_tokens

P = ParamSpec("P")
R = TypeVar("R")

RECONNECT_WAITS_S = (0.5, 1, 2, 4, 8, 15)


def _method(operation: Operation[P, R]) -> Callable[Concatenate["Client", P], R]:
    def call(client: "Client", /, *arguments: P.args, **named: P.kwargs) -> R:
        try:
            response = client._http.request(**wire.request_for(operation, *arguments, **named))
        except httpx2.HTTPError as error:
            raise wire.unreachable(error) from None
        result: R = wire.result_of(operation, response)
        return result

    own = inspect.signature(operation)
    client = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    call.__signature__ = own.replace(parameters=[client, *[*own.parameters.values()][2:]])  # type: ignore[attr-defined]
    call.__name__, call.__doc__ = operation.__name__, operation.__doc__
    return call


class Client:
    """A client of a running server. A refusal raises one of the errors in `workyard.types`.

    With no `url` it is the operator, on the server that runs on this machine's data folder. `token` defaults
    to `WORKYARD_TOKEN`.
    """

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        self._opened = ExitStack()
        if url:
            headers = wire.remote_headers(url, token or os.environ.get("WORKYARD_TOKEN"))
            self._http: httpx2.Client = client_for(Http, url, wire.TIMEOUT, headers)
        else:
            address = self._opened.enter_context(address_of(load_settings(os.environ).socket))
            transport, headers = (
                httpx2.HTTPTransport(uds=address, verify=False),
                wire.local_headers(os.environ),
            )
            self._http = httpx2.Client(
                transport=transport, base_url=wire.LOCAL_URL, headers=headers, timeout=wire.TIMEOUT
            )
        self._opened.enter_context(self._http)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._opened.close()

    def stream(self, follow: Mapping[str, int]) -> Iterator[Notice]:
        """`follow` has the last `seq` seen of each conversation. A dropped stream resumes from there."""
        cursors, waits = dict(follow), iter(RECONNECT_WAITS_S)
        while True:
            with suppress(httpx2.HTTPError), self._http.stream(**wire.stream_request(cursors)) as response:
                if response.is_server_error:
                    response.raise_for_status()  # a proxy's answer while the server restarts
                if not response.is_success:
                    response.read()
                    wire.raise_for(response)
                for event in httpx2.EventSource(response, max_event_size=None):
                    notice, waits = wire.notice_in(event), iter(RECONNECT_WAITS_S)
                    if isinstance(notice, Appended):
                        cursors[notice.event.conversation] = notice.event.seq
                    if notice:
                        yield notice
            if (wait := next(waits, None)) is None:
                raise WorkyardError("The connection to the server was lost.")
            time.sleep(wait)

    get_layout = _method(layouts.get_layout)
    set_layout = _method(layouts.set_layout)
    add_note = _method(notes.add_note)
    list_notes = _method(notes.list_notes)
    remove_note = _method(notes.remove_note)
    set_note = _method(notes.set_note)
    get_agent_picture = _method(pictures.get_agent_picture)
    remove_agent_picture = _method(pictures.remove_agent_picture)
    set_agent_picture = _method(pictures.set_agent_picture)
    add_pin = _method(pins.add_pin)
    list_pins = _method(pins.list_pins)
    remove_pin = _method(pins.remove_pin)
    get_agent = _method(roster.get_agent)
    list_agents = _method(roster.list_agents)
    set_agent_assignees = _method(studio.set_agent_assignees)
    create_agents = _method(studio.create_agents)
    update_agent = _method(studio.update_agent)
    list_agent_templates = _method(templates.list_agent_templates)
    open_mcp_app = _method(apps.open_mcp_app)
    call_from_app = _method(calls.call_from_app)
    get_app_call = _method(calls.get_app_call)
    withdraw_app_call = _method(calls.withdraw_app_call)
    end_app_lease = _method(leases.end_app_lease)
    renew_app_lease = _method(leases.renew_app_lease)
    get_widgets_and_cards = _method(card_listing.get_widgets_and_cards)
    confirm_pairing = _method(codes.confirm_pairing)
    decline_pairing = _method(codes.decline_pairing)
    preview_pairing = _method(codes.preview_pairing)
    list_computers = _method(computer_listing.list_computers)
    update_computer = _method(computer_listing.update_computer)
    revoke_computer = _method(computer_listing.revoke_computer)
    clean_up = _method(cleaning.clean_up)
    complete_paths = _method(completing.complete_paths)
    complete_skills = _method(completing.complete_skills)
    get_message_queue = _method(inbox.get_message_queue)
    remove_queued_message = _method(inbox.remove_queued_message)
    reorder_message_queue = _method(inbox.reorder_message_queue)
    update_queued_message = _method(inbox.update_queued_message)
    polish_draft = _method(polishing.polish_draft)
    add_upload = _method(uploads.add_upload)
    download_sent_file = _method(uploads.download_sent_file)
    remove_upload = _method(uploads.remove_upload)
    get_context = _method(context.get_context)
    set_goal = _method(context.set_goal)
    set_summary_terms = _method(context.set_summary_terms)
    answer_decision = _method(decisions.answer_decision)
    list_decisions = _method(decisions.list_decisions)
    get_folder_defaults = _method(defaults.get_folder_defaults)
    set_folder_defaults = _method(defaults.set_folder_defaults)
    list_delegates = _method(delegates.list_delegates)
    delete_agent = _method(deleting.delete_agent)
    delete_conversation = _method(deleting.delete_conversation)
    get_capabilities = _method(capabilities.get_capabilities)
    set_tool_source = _method(capabilities.set_tool_source)
    update_tools = _method(capabilities.update_tools)
    list_grants = _method(granting.list_grants)
    set_grants = _method(granting.set_grants)
    get_setup_context = _method(setup_context.get_setup_context)
    fork_conversation = _method(forking.fork_conversation)
    rewind_files = _method(rewinding.rewind_files)
    check_health = _method(health.check_health)
    get_conversation = _method(listing.get_conversation)
    list_conversations = _method(listing.list_conversations)
    list_events = _method(listing.list_events)
    get_spending = _method(limiting.get_spending)
    set_spending_limits = _method(limiting.set_spending_limits)
    get_agent_usage = _method(usage.get_agent_usage)
    get_usage = _method(usage.get_usage)
    list_usage_windows = _method(windows.list_usage_windows)
    preview_conversation = _method(presenting.preview_conversation)
    create_rule = _method(rules.create_rule)
    delete_rule = _method(rules.delete_rule)
    list_rules = _method(rules.list_rules)
    invite_to_conversation = _method(sharing.invite_to_conversation)
    remove_from_conversation = _method(sharing.remove_from_conversation)
    start_conversation = _method(starting.start_conversation)
    resume_conversation = _method(talk.resume_conversation)
    send_message = _method(talk.send_message)
    stop_conversation = _method(talk.stop_conversation)
    update_conversation = _method(talk.update_conversation)
    compact_conversation = _method(upkeep.compact_conversation)
    summarize_conversation = _method(upkeep.summarize_conversation)
    undo_changes = _method(upkeep.undo_changes)
    list_history = _method(browsing.list_history)
    export_conversation = _method(exporting.export_conversation)
    create_hosted_key = _method(keys.create_hosted_key)
    list_hosted_keys = _method(keys.list_hosted_keys)
    revoke_hosted_key = _method(keys.revoke_hosted_key)
    list_hosted_tools = _method(selection.list_hosted_tools)
    update_hosted_tools = _method(selection.update_hosted_tools)
    check_model_choice = _method(picking.check_model_choice)
    describe_models = _method(picking.describe_models)
    get_platform = _method(platform.get_platform)
    update_platform = _method(platform.update_platform)
    create_provider = _method(providers.create_provider)
    delete_provider = _method(providers.delete_provider)
    list_providers = _method(providers.list_providers)
    update_provider = _method(providers.update_provider)
    check_web_search = _method(search.check_web_search)
    delete_web_search = _method(search.delete_web_search)
    get_web_search = _method(search.get_web_search)
    set_web_search = _method(search.set_web_search)
    check_provider = _method(setup.check_provider)
    list_models = _method(setup.list_models)
    list_provider_kinds = _method(setup.list_provider_kinds)
    try_provider = _method(setup.try_provider)
    import_mcp_servers = _method(importing.import_mcp_servers)
    attach_mcp_resource = _method(offers.attach_mcp_resource)
    list_mcp_prompts = _method(offers.list_mcp_prompts)
    list_mcp_resources = _method(offers.list_mcp_resources)
    render_mcp_prompt = _method(offers.render_mcp_prompt)
    upload_mcp_resource = _method(offers.upload_mcp_resource)
    add_mcp_server = _method(servers.add_mcp_server)
    update_mcp_server = _method(servers.update_mcp_server)
    check_mcp_server = _method(servers.check_mcp_server)
    list_mcp_servers = _method(servers.list_mcp_servers)
    remove_mcp_server = _method(servers.remove_mcp_server)
    finish_mcp_sign_in = _method(signing_in.finish_mcp_sign_in)
    sign_out_of_mcp_server = _method(signing_in.sign_out_of_mcp_server)
    start_mcp_sign_in = _method(signing_in.start_mcp_sign_in)
    get_manifest_schema = _method(package_listing.get_manifest_schema)
    list_agent_packages = _method(package_listing.list_agent_packages)
    list_packages = _method(package_listing.list_packages)
    add_package = _method(managing.add_package)
    install_package = _method(managing.install_package)
    reload_package = _method(managing.reload_package)
    remove_package = _method(managing.remove_package)
    update_package = _method(managing.update_package)
    upload_package = _method(managing.upload_package)
    forward_port = _method(port_opening.forward_port)
    list_ports = _method(port_opening.list_ports)
    stop_forward = _method(port_opening.stop_forward)
    create_password_reset = _method(accounts.create_password_reset)
    list_audit = _method(audit.list_audit)
    list_platform_audit = _method(audit.list_platform_audit)
    create_project = _method(directory.create_project)
    get_me = _method(directory.get_me)
    list_projects = _method(directory.list_projects)
    update_me = _method(directory.update_me)
    update_project = _method(directory.update_project)
    accept_invitation = _method(invitations.accept_invitation)
    create_invitation = _method(invitations.create_invitation)
    list_invitations = _method(invitations.list_invitations)
    revoke_invitation = _method(invitations.revoke_invitation)
    update_member = _method(members.update_member)
    list_members = _method(members.list_members)
    remove_member = _method(members.remove_member)
    create_token = _method(tokens.create_token)
    list_tokens = _method(tokens.list_tokens)
    revoke_token = _method(tokens.revoke_token)
    check_webhook = _method(webhook_setup.check_webhook)
    delete_webhook = _method(webhook_setup.delete_webhook)
    get_webhook = _method(webhook_setup.get_webhook)
    set_webhook = _method(webhook_setup.set_webhook)
    assign_run = _method(enqueuing.assign_run)
    get_run_choices = _method(enqueuing.get_run_choices)
    plan_run = _method(enqueuing.plan_run)
    list_run_tags = _method(control.list_run_tags)
    resume_run = _method(control.resume_run)
    stop_run = _method(control.stop_run)
    update_run_queue = _method(control.update_run_queue)
    update_run = _method(control.update_run)
    delete_run = _method(run_deleting.delete_run)
    delete_task = _method(run_deleting.delete_task)
    get_run = _method(evidence.get_run)
    get_run_queue = _method(run_listing.get_run_queue)
    list_runs = _method(run_listing.list_runs)
    create_run_profile = _method(profile_keeping.create_run_profile)
    delete_run_profile = _method(profile_keeping.delete_run_profile)
    list_run_profiles = _method(profile_keeping.list_run_profiles)
    star_run_profile = _method(profile_keeping.star_run_profile)
    unstar_run_profile = _method(profile_keeping.unstar_run_profile)
    update_run_profile = _method(profile_keeping.update_run_profile)
    get_run_changes = _method(changes.get_run_changes)
    get_run_diff = _method(changes.get_run_diff)
    add_comment = _method(comments.add_comment)
    delete_comment = _method(comments.delete_comment)
    reject_change = _method(rejecting.reject_change)
    restore_change = _method(rejecting.restore_change)
    get_review = _method(review.get_review)
    download_patch = _method(work.download_patch)
    get_run_work = _method(work.get_run_work)
    create_agent_skill = _method(writing.create_agent_skill)
    create_project_skill = _method(writing.create_project_skill)
    delete_skill = _method(writing.delete_skill)
    get_skill = _method(writing.get_skill)
    set_skill = _method(writing.set_skill)
    get_artifact = _method(showing.get_artifact)
    report_surfaces = _method(showing.report_surfaces)
    withdraw_surfaces = _method(showing.withdraw_surfaces)
    add_attachment = _method(attachments.add_attachment)
    download_attachment = _method(attachments.download_attachment)
    remove_attachment = _method(attachments.remove_attachment)
    link_tasks = _method(links.link_tasks)
    unlink_tasks = _method(links.unlink_tasks)
    get_task = _method(task_listing.get_task)
    list_tasks = _method(task_listing.list_tasks)
    create_task_skill = _method(skills.create_task_skill)
    list_task_skills = _method(skills.list_task_skills)
    create_task = _method(task_writing.create_task)
    update_task = _method(task_writing.update_task)
    close_terminal = _method(opening.close_terminal)
    list_terminals = _method(opening.list_terminals)
    open_terminal = _method(opening.open_terminal)
    get_calendar = _method(calendar.get_calendar)
    create_workflow_secret = _method(hooks.create_workflow_secret)
    activate_workflow = _method(keeping.activate_workflow)
    create_workflow = _method(keeping.create_workflow)
    delete_workflow = _method(keeping.delete_workflow)
    pause_workflow = _method(keeping.pause_workflow)
    update_workflow = _method(keeping.update_workflow)
    get_workflow = _method(workflow_listing.get_workflow)
    list_firings = _method(workflow_listing.list_firings)
    list_workflows = _method(workflow_listing.list_workflows)
    preview_trigger = _method(workflow_listing.preview_trigger)
    run_workflow = _method(workflow_starting.run_workflow)
    create_workspace = _method(choosing.create_workspace)
    get_workspace = _method(choosing.get_workspace)
    list_host_folders = _method(choosing.list_host_folders)
    list_workspaces = _method(choosing.list_workspaces)
    download_file = _method(files.download_file)
    list_files = _method(files.list_files)
    upload_file = _method(files.upload_file)
    list_git_tokens = _method(git_tokens.list_git_tokens)
    remove_git_token = _method(git_tokens.remove_git_token)
    store_git_token = _method(git_tokens.store_git_token)
    pin_file = _method(pinning.pin_file)
    list_engines = _method(engine_listing.list_engines)
    check_engine = _method(checking.check_engine)
    sign_out_of_engine = _method(signing.sign_out_of_engine)
    sign_in_to_engine = _method(signing.sign_in_to_engine)
    list_processes = _method(cluster_listing.list_processes)
    preview_conversation_deletion = _method(deleting.preview_conversation_deletion)
    read_app_resource = _method(resources.read_app_resource)
    get_network_list = _method(network.get_network_list)
    set_network_list = _method(network.set_network_list)
    update_comment = _method(comments.update_comment)
