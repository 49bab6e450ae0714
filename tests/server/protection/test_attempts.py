import asyncio
from contextlib import suppress

import pytest

from tests.support.server import PASSWORD
from tests.support.team import ok, refused
from workyard.errors import NotSignedIn, TooOften
from workyard.server.attempts import (
    FAILURES_PER_ACCOUNT,
    FAILURES_PER_ADDRESS,
    WINDOW_SECONDS,
    Attempts,
)


def fail(attempts, address, account=None):
    with suppress(NotSignedIn), attempts.one(address, account):
        raise NotSignedIn("Wrong.")


async def test_guesses_made_at_once_from_many_addresses_are_all_counted_against_the_account(team):
    def sign_in(number, password):
        body = {"email": "owner@example.com", "password": password}
        return team.browser(address=f"203.0.113.{number}").post("/session", json=body)

    replies = await asyncio.gather(*(sign_in(n, "a guess") for n in range(FAILURES_PER_ACCOUNT + 5)))

    assert sorted(reply.status_code for reply in replies) == [401] * FAILURES_PER_ACCOUNT + [429] * 5
    even_the_right_one = await sign_in(99, PASSWORD)
    assert "Try again in" in refused(even_the_right_one, 429)
    assert 0 < int(even_the_right_one.headers["Retry-After"]) <= WINDOW_SECONDS
    ok(await team.owner.get("/me"))


async def test_guesses_at_links_are_counted_against_their_address_alone(new_team):
    def guess(address):
        return new_team.browser(address=address).post("/invitations/preview", json={"token": "a guess"})

    for _ in range(FAILURES_PER_ADDRESS):
        refused(await guess("203.0.113.1"), 404)
    refused(await guess("203.0.113.1"), 429)
    refused(await guess("203.0.113.2"), 404)


def test_successes_are_free_and_failures_are_forgiven_in_time():
    seconds = 0
    attempts = Attempts(lambda: seconds)
    for _ in range(FAILURES_PER_ACCOUNT):
        with attempts.one("203.0.113.1", "ada"):
            pass
        fail(attempts, "203.0.113.1", "ada")
    seconds = WINDOW_SECONDS - 30
    with pytest.raises(TooOften, match="in a minute") as refusal:
        fail(attempts, "203.0.113.1", "ada")
    assert refusal.value.retry_after == 30
    seconds = WINDOW_SECONDS
    fail(attempts, "203.0.113.1", "ada")


def test_an_ipv6_network_is_one_address_but_mapped_ipv4_addresses_are_not():
    attempts = Attempts()
    for number in range(FAILURES_PER_ADDRESS + 1):
        fail(attempts, f"::ffff:203.0.113.{number}")
    for number in range(FAILURES_PER_ADDRESS):
        fail(attempts, f"2001:db8::{number}")
    with pytest.raises(TooOften):
        fail(attempts, "2001:db8::ffff")


def test_what_is_remembered_is_bounded(monkeypatch):
    monkeypatch.setattr("workyard.server.attempts.MAX_REMEMBERED", 10)
    attempts = Attempts()
    for number in range(100):
        fail(attempts, f"203.0.113.{number}", f"account {number}")
    assert len(attempts._windows) <= 12
