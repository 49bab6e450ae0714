"""A project's hosts are reached without a question, and never open a private address."""

import pytest

from tests.support.policies import verdict_on
from tests.support.scripted import call
from workyard.errors import InvalidInput, NotFound
from workyard.policy.effects import Reaches
from workyard.projects.network import MAX_LISTED_HOSTS, NetworkList, get_network_list, set_network_list


async def test_a_members_unattended_run_reaches_a_host_only_while_it_is_listed(works, public_site):
    member = await works.person("member")
    fetching = {"script": [call("shell", command=f"curl -fsS {public_site.url}/")], "mode": "unattended"}
    public_site.pages["/"] = "the page"

    await works(set_network_list, works.project, NetworkList(hosts=[" HTTP://Docs.Example/guide ", "a.org"]))
    assert (await works(get_network_list, works.project, by=member)).hosts == ["a.org", "docs.example"]
    assert (await works.finish(by=member, **fetching)).refused_hosts == ()
    assert len(public_site.visits) == 1

    await works(set_network_list, works.project, NetworkList(hosts=[]))
    assert (await works.finish(by=member, **fetching)).refused_hosts == (public_site.host,)
    assert len(public_site.visits) == 1


async def test_a_list_is_refused_whole_for_its_author_its_size_or_one_entry(works):
    await works(set_network_list, works.project, NetworkList(hosts=["a.org"]))
    with pytest.raises(NotFound):
        await works(set_network_list, works.project, NetworkList(hosts=[]), by=await works.person("manager"))
    for private in ("localhost:3000", "*.localhost", "10.0.0.1", "[::1]:80"):
        with pytest.raises(InvalidInput, match="private network"):
            await works(set_network_list, works.project, NetworkList(hosts=["b.org", private]))
    with pytest.raises(InvalidInput, match="is not a host"):
        NetworkList(hosts=["two words"])
    with pytest.raises(ValueError, match=f"at most {MAX_LISTED_HOSTS}"):
        NetworkList(hosts=["a.org"] * (MAX_LISTED_HOSTS + 1))
    assert (await works(get_network_list, works.project)).hosts == ["a.org"]


def test_the_list_adds_to_listed_and_to_nothing_else():
    listed = {"project_hosts": ("*.example.com", "localhost")}
    assert verdict_on(Reaches("a.example.com", 443), **listed).action == "run"
    assert verdict_on(Reaches("a.example.com", 443), network="none", **listed).action == "refuse"
    assert verdict_on(Reaches("localhost", 80), **listed).rule == "private-host"
