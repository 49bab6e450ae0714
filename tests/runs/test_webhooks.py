import asyncio
import json
import threading
from contextlib import suppress
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from sqlalchemy import select, update

from tests.support.scripted import call
from tests.support.works import soon
from tests.support.yard import PATIENCE_S
from workyard.app import open_app
from workyard.errors import InvalidInput, NotFound
from workyard.projects.audit import list_audit
from workyard.runs.announcing import sending
from workyard.runs.announcing.messages import RunEnded
from workyard.runs.announcing.posting import ONLY_OPERATOR, signature
from workyard.runs.announcing.setup import NewWebhook, check_webhook, delete_webhook, get_webhook, set_webhook
from workyard.runs.announcing.tables import outbox
from workyard.runs.announcing.tables import webhooks as stored
from workyard.runs.control import RunQueueChange, stop_run, update_run_queue
from workyard.store.schema import now


class Receiver(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        self.server.posts.append((self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
        if self.server.status is None:
            self.server.over.wait()
            return
        self.send_response(self.server.status)
        self.send_header("Location", f"{self.server.url}/elsewhere")
        self.end_headers()


@pytest.fixture
def receiver():
    """It answers with its `status` or, with none, hangs."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.posts, server.status, server.over = [], 204, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/hooks/canary-in-the-path"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.over.set()
        server.shutdown()


@pytest.fixture(autouse=True)
def patient_commands(monkeypatch):
    monkeypatch.setattr(sending, "COMMAND_SECONDS", PATIENCE_S)


@pytest.fixture
def yard(yard):
    yard.env["WORKYARD_PUBLIC_URL"] = "https://yard.example/"
    return yard


async def hook(works, url, by=None):
    return await works(set_webhook, works.project, NewWebhook(url=url), by=by)


async def shown(works):
    return (await works(get_webhook, works.project)).webhook


async def end_a_run(works):
    await works(update_run_queue, works.project, RunQueueChange(paused=True))
    await works(stop_run, (await works.assign()).id)


def test_the_signature_is_that_of_the_specifications_own_example():
    secret, body = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", b'{"test": 2432232314}'
    signed = signature(secret, "msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330, body)
    assert signed == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


async def test_a_decision_and_an_ending_are_announced_signed_and_without_their_content(works, receiver):
    secret = (await hook(works, receiver.url)).secret
    sender = asyncio.create_task(sending.keep_sending(works.runtime))
    script = [call("fs_write", path="private-name", content="private words\n")]
    run = await works.assign("Tell <!channel> @all", script=script, mode="ask")
    decision = await works.answer(run)

    async def all_sent():
        return len(receiver.posts) == 2 and not (await shown(works)).unsent

    await soon(all_sent)
    sender.cancel()
    with suppress(asyncio.CancelledError):
        await sender

    for headers, body in receiver.posts:
        signed = signature(secret, headers["webhook-id"], int(headers["webhook-timestamp"]), body)
        assert headers["webhook-signature"] == signed
        assert b"private" not in body
    asked, ended = (json.loads(body) for _, body in receiver.posts)
    assert (asked["type"], asked["data"]["decision"]) == ("decision.requested", decision.id)
    assert (ended["type"], ended["data"]["status"], ended["data"]["files_changed"]) == (
        "run.ended",
        "done",
        1,
    )
    assert ended["data"]["title"] == "Tell <!channel> @all"
    assert ended["data"].keys() == RunEnded.model_fields.keys()
    assert (ended["data"]["agent"], ended["data"]["workflow"]) == (run.agent, None)
    assert not set("<>@") & set(ended["text"])
    assert ended["text"].endswith(f" https://yard.example/runs/{run.id}")
    assert (await shown(works)).last.detail == "It answered 204 No Content."


async def test_a_message_keeps_its_id_through_retries_and_restarts_and_is_given_up_in_the_end(
    works, receiver, monkeypatch
):
    receiver.status = 307
    await hook(works, receiver.url)
    await end_a_run(works)
    for _ in range(2):
        await sending.send_due(works.runtime)
    assert (len(receiver.posts), (await shown(works)).unsent) == (1, 1)
    assert (await shown(works)).last.detail.endswith("Redirects are not followed.")

    async with open_app(works.runtime.settings, works.yard.environ) as (another, _):
        for day in range(1, 10):
            monkeypatch.setattr(sending, "now", lambda day=day: now() + timedelta(days=day))
            await sending.send_due(another)
    assert (len(receiver.posts), (await shown(works)).unsent) == (1 + len(sending.RETRY_MINUTES), 0)
    assert len({headers["webhook-id"] for headers, _ in receiver.posts}) == 1


async def test_a_command_gives_up_on_a_receiver_that_hangs_and_keeps_the_messages(
    works, receiver, monkeypatch
):
    monkeypatch.setattr(sending, "COMMAND_SECONDS", 0.3)
    receiver.status = None
    await hook(works, receiver.url)
    await end_a_run(works)
    await end_a_run(works)
    await sending.send_due(works.runtime)
    assert ((await shown(works)).last.detail, (await shown(works)).unsent) == (
        "It did not answer in time.",
        2,
    )


async def test_a_receiver_that_is_gone_gets_nothing_until_it_accepts_a_test(works, receiver):
    receiver.status = 410
    await hook(works, receiver.url)
    await end_a_run(works)
    await sending.send_due(works.runtime)
    await end_a_run(works)
    assert ((await shown(works)).gone, (await shown(works)).unsent) == (True, 0)

    receiver.status = 200
    assert (await works(check_webhook, works.project)).ok
    await end_a_run(works)
    assert (await shown(works)).unsent == 1
    await works(delete_webhook, works.project)
    await end_a_run(works)
    assert await works.runtime.database.read(lambda db: db.execute(select(outbox)).all()) == []


async def test_the_url_is_kept_secret_and_only_the_operators_may_be_private(works, receiver):
    manager, admin = await works.person("manager"), await works.person("admin")
    for operation in (get_webhook, check_webhook, delete_webhook):
        with pytest.raises(NotFound):
            await works(operation, works.project, by=manager)
    with pytest.raises(NotFound):
        await hook(works, receiver.url, by=manager)
    with pytest.raises(InvalidInput, match=ONLY_OPERATOR):
        await hook(works, receiver.url, by=admin)
    for url in ("", "hooks.example/x", "ftp://hooks.example", "https://", "https://a b/", "http://a:99999/"):
        with pytest.raises(InvalidInput, match="Give a whole URL"):
            await hook(works, url)

    secret = (await hook(works, receiver.url)).secret
    rows = await works.runtime.database.read(lambda db: db.execute(select(stored)).all())
    everything = repr([rows, await shown(works), await works(list_audit, works.project)])
    assert "canary" not in everything
    assert secret not in everything

    # As if an admin had given a name that has since come to lead here.
    await works.runtime.database.write(lambda db: db.execute(update(stored).values(by_operator=False)))
    assert (await works(check_webhook, works.project)).detail == ONLY_OPERATOR
    assert receiver.posts == []
