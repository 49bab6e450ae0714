import pytest

from tests.support.gitwork import commits, outcomes
from tests.support.scripted import call
from workyard.policy.remotes import Remote
from workyard.workspaces.git.github import api_of, repository_at

OPEN = call("pull_request", title="Add a", body="Because.")
STATUS, MERGE = call("pull_request", action="status"), call("pull_request", action="merge")


@pytest.fixture
def opened(work, host):
    async def start(level="pull-request", **terms):
        await work.sign_in(host)
        await work.start(host.url, level, sign_in=True, **terms)
        results = await work.does(commits("a"), OPEN, call("git_push"), OPEN)
        assert outcomes(results) == ["ok", "error", "ok", "ok"]
        return results[-1]

    return start


def test_the_api_is_found_from_any_kind_of_url():
    for url, api in [
        ("https://github.com/acme/lib.js", "https://api.github.com"),
        ("git@github.com:acme/lib.js.git", "https://api.github.com"),
        ("ssh://git@git.example:2222/acme/lib.js.git", "https://git.example/api/v3"),
    ]:
        assert (api_of(remote := Remote.parse(url)), repository_at(remote)) == (api, ("acme", "lib.js"))
    for url in "/acme/lib", "https://gitlab.com/acme/lib", "https://github.com/acme/..":
        assert repository_at(Remote.parse(url)) is None


async def test_one_pull_request_is_opened_into_the_chosen_base_and_left_open(work, host, opened):
    host.bare.commit("develop", "d", "d")
    first = await opened(base="develop", merge="leave")
    again, merge = await work.does(OPEN, MERGE)
    assert first.details.url == again.details.url == f"{host.origin}/acme/lib/pull/1"
    assert (merge.outcome, merge.refusals[0].rule) == ("refused", "leave-open")
    assert [(pull["base"], pull["body"], pull["state"]) for pull in host.pulls] == [
        ("develop", "Because.", "open")
    ]


async def test_a_merge_waits_for_a_person_who_is_shown_the_commit_and_its_checks(work, host, opened):
    host.check_runs, host.methods = {"tests": "failure"}, ["squash"]
    await opened()
    assert await work.does(MERGE, STATUS) == []
    facts = await work.facts()
    assert (facts["Commit"], facts["Checks"]) == (work.git("rev-parse", "HEAD"), "checks failed: tests")
    merged, status = await work.answers()
    assert merged.details.text == f"Merged pull request #1 into main as {host.bare.branches['main'][:7]}"
    assert status.details.did == "merged"


async def test_checks_merges_only_once_they_were_seen_to_pass(work, host, opened):
    await opened(merge="checks")
    many = {f"shard {number}": "success" for number in range(100)}
    for host.check_runs, host.statuses, words in [
        ({}, {}, "there are no checks"),
        ({"tests": "skipped"}, {}, "every check was skipped"),
        ({"tests": None}, {"ci": "success"}, "checks are pending: tests"),
        ({"tests": "success"}, {"ci": "error"}, "checks failed: ci"),
        (many | {"last": "timed_out"}, {}, "checks failed: last"),
    ]:
        [result] = await work.does(MERGE)
        assert (result.outcome, result.details.did, result.details.text.endswith(words)) == (
            "error",
            "checked",
            True,
        )
    assert host.pulls[0]["state"] == "open"
    host.check_runs, host.statuses = {"tests": "success", "docs": "neutral"}, {}
    [result] = await work.does(MERGE)
    assert (result.details.did, host.pulls[0]["state"]) == ("merged", "closed")


async def test_a_merge_waits_for_checks_and_takes_no_commit_that_came_meanwhile(
    work, host, opened, monkeypatch
):
    class Finishing(dict):
        def items(self):
            yield from list(super().items())
            self["tests"] = "success"

    monkeypatch.setattr("workyard.workspaces.git.pull_requests.POLL_S", 0)
    await opened(merge="checks")
    host.check_runs = Finishing(tests=None)
    host.before_merge = lambda: host.bare.commit("workyard/fix", "late", "late")
    raced, later = await work.does(call("pull_request", action="merge", wait_s=600), MERGE)
    assert "409: Head branch was modified" in raced.text
    assert later.text.startswith("Not merged: the pull request is at")
    assert host.pulls[0]["state"] == "open"
