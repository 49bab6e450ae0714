from tests.support.gadget import write_gadget
from tests.support.team import ok

FILES = {"site/card.html": '<script src="/js/a.js"></script>', "site/js/a.js": "1", "site/notes.txt": ""}
FILES |= {"site/.hidden.js": "", "beside.js": ""}


async def install(team, folder, **options):
    body = {"folder": write_gadget(folder, FILES, server=False, **options)}
    ok(await team.owner.post(f"/projects/{team.project}/packages/install", json=body))


async def offered(team, person):
    found = ok(await person.get(f"/projects/{team.project}/widgets-and-cards"))
    return {each["id"]: each for each in found["widgets"]}, {each["tool"]: each for each in found["cards"]}


async def load(team, url, path=None, **headers):
    url = url if path is None else "/".join([*url.split("/")[:3], path])
    return await team.client().get(f"http://localhost{url}", headers=headers)


async def test_widgets_and_cards_are_listed_for_those_who_hold_their_packages_feature(team, tmp_path):
    await install(team, tmp_path / "gadget", head='requires = "chat"')
    widgets, cards = await offered(team, team.owner)
    assert set(widgets) == {"chat", "calendar", "terminal", "gadget/dial", "gadget/gauge"}
    assert (widgets["chat"]["url"], widgets["gadget/gauge"]["dock"]) == (None, [])
    assert widgets["gadget/dial"]["dock"] == [{"widget": "dial", "title": "Dial", "icon": "chart"}]
    assert [(card["height"], card["tab"]) for card in cards.values()] == [(500, "changes"), (200, "changes")]

    widgets, cards = await offered(team, await team.add("viewer"))
    assert (set(widgets), cards) == ({"chat", "calendar"}, {})


async def test_an_address_reaches_only_what_is_declared_and_only_while_it_is(team, tmp_path):
    await install(team, tmp_path / "gadget")
    member = await team.add("member")
    widgets, cards = await offered(team, member)
    bundle, alone = cards["chart"]["url"], widgets["gadget/dial"]["url"]
    prefix = "/".join(bundle.split("/")[:3])

    wrapper, page = await load(team, bundle), await load(team, bundle, "site/card.html")
    assert 'sandbox="allow-scripts allow-forms" src="./card.html"' in wrapper.text
    assert page.text == f'<script src="{prefix}/site/js/a.js"></script>'
    for answer in (wrapper, page):
        policy = answer.headers["content-security-policy"]
        assert policy.startswith("sandbox allow-scripts allow-forms; default-src 'none'")
        assert "'self'" not in policy
        assert "connect-src" not in policy
        assert "frame-src http://" in policy, "WebKit shows a blank page if a source has no scheme"
    assert (await load(team, bundle, "site/js/a.js", origin="null")).text == "1"

    assert (await load(team, alone, "site/dial.html")).text == "<p>Dial"
    closed = [(alone, "site/js/a.js"), (alone, "site/card.html"), (bundle, "site/%2e%2e/beside.js")]
    closed += [(bundle, path) for path in ("beside.js", "site/.hidden.js", "site/notes.txt", "workyard.toml")]
    closed += [
        ("/cards/forged", "site/card.html"),
        (bundle.replace("/cards/", "/artifacts/"), "site/js/a.js"),
    ]
    assert [(await load(team, *each)).status_code for each in closed] == [404] * len(closed)

    owners = (await offered(team, team.owner))[1]["chart"]["url"]
    ok(await member.delete("/session"))
    assert [(await load(team, url)).status_code for url in (bundle, owners)] == [404, 200]
    ok(await team.owner.patch(f"/projects/{team.project}/packages/gadget", json={"enabled": False}))
    assert (await load(team, owners)).status_code == 404
