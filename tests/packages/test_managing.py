import shutil
from functools import partial
from pathlib import Path
from unittest.mock import AsyncMock

import pytest
from sqlalchemy import update

from tests.support.scripted import call
from workyard.conversations.equipping.granting import NewGrants, set_grants
from workyard.errors import Conflict, InvalidInput, NotFound
from workyard.mcp.records import servers_in
from workyard.mcp.servers import McpServerChange, list_mcp_servers, update_mcp_server
from workyard.packages.listing import list_agent_packages, list_packages
from workyard.packages.managing import (
    NewPackage,
    PackageChange,
    PackageInstall,
    add_package,
    install_package,
    reload_package,
    remove_package,
    update_package,
)
from workyard.packages.tables import package_files, packages
from workyard.projects.audit import list_audit
from workyard.projects.directory import NewProject, create_project

EXAMPLE = Path(__file__).parents[2] / "examples" / "plain-writing"
KIT = 'name = "kit"\nrules = "rules.md"\ndocuments = ["terms.md"]'


def write(folder, manifest=KIT, rules="First rule."):
    folder.mkdir(exist_ok=True)
    for name, text in {"workyard.toml": manifest, "rules.md": rules, "terms.md": "Our terms."}.items():
        (folder / name).write_text(text)
    return folder


async def servers(works, project=None):
    return await works.runtime.database.read(lambda db: servers_in(db, project or works.project))


async def listed(works, by=None, project=None):
    return {each.id: each for each in await works(list_packages, project or works.project, by=by)}


async def test_a_copy_is_kept_until_a_person_reloads_it(works, chats):
    chat = await chats.begin()
    kit = write(Path(chat.root) / "kit")
    added = await works(add_package, works.project, NewPackage(workspace=chat.workspace, path="kit"))
    assert (added.trust, added.can) == ("project", ["reload", "switch", "remove"])

    write(kit, rules="Second rule.")
    await chats.go_on(chat, call("fs_write", path="kit/terms.md", content="Edited."))
    assert "First rule." in chats.request.system
    assert "terms.md, from the package kit:\nOur terms." in chats.request.system

    write(kit, manifest='name = "kit"\nrule = "rules.md"')
    with pytest.raises(InvalidInput, match=r"earlier copy is in use. workyard.toml, `rule`"):
        await works(reload_package, works.project, "kit")
    stale = (await listed(works))["kit"]
    assert (stale.contributes.rules, "`rule`" in stale.problem) == ("First rule.", True)

    write(kit, rules="Second rule.")
    assert (await works(reload_package, works.project, "kit")).problem is None
    await chats.go_on(chat)
    assert "Second rule." in chats.request.system

    off = await works(update_package, works.project, "kit", PackageChange(enabled=False))
    assert (off.enabled, off.contributes.rules) == (False, "")
    await works(remove_package, works.project, "kit")
    assert "kit" not in await listed(works)
    actions = [entry.action for entry in (await works(list_audit, works.project)).entries]
    assert actions[:4] == ["package.removed", "package.changed", "package.reloaded", "package.added"]


async def test_trust_and_rights_follow_from_how_it_came(works, upload, tmp_path):
    admin, manager = await works.person("admin"), await works.person("manager")
    folder = PackageInstall(folder=str(write(tmp_path / "kit")))
    with pytest.raises(NotFound):
        await works(install_package, works.project, folder, by=admin)
    with pytest.raises(NotFound):
        await upload('name = "own"', by=manager)
    assert (await works(install_package, works.project, folder)).trust == "installed"
    assert (await upload('name = "own"', by=admin)).trust == "project"

    seen = await listed(works, admin)
    assert [(seen[name].can, seen[name].origin) for name in ("files", "kit", "own")] == [
        ([], None),
        ([], None),
        (["switch", "remove"], None),
    ]
    for name in ("files", "kit"):
        with pytest.raises(NotFound):
            await works(remove_package, works.project, name, by=admin)
        with pytest.raises(Conflict):
            await upload(f'name = "{name}"', by=admin, replace=True)
    assert (await upload('name = "own"\nversion = "2"', by=admin, replace=True)).version == "2"

    with pytest.raises(InvalidInput, match="Upload it again"):
        await works(reload_package, works.project, "own", by=admin)

    other = await works(create_project, NewProject(name="Other"))
    assert {"kit", "own"} & (await listed(works, project=other.id)).keys() == {"kit"}


async def test_a_package_is_invisible_without_its_feature_and_a_broken_one_stops_nothing(
    works, chats, upload
):
    def damage(db):
        db.execute(update(package_files).values(content=b"name ="))
        db.execute(update(packages).values(revision="other"))

    await upload('name = "torn"')
    await works.runtime.database.write(damage)
    await upload('name = "audits"\nrequires = "audit"\nrules = "r.md"', {"r.md": "For auditors."})
    member, viewer = await works.person("member"), await works.person("viewer")
    assert "not valid TOML" in (await listed(works))["torn"].problem
    assert "TOML" not in (await listed(works, member))["torn"].problem

    assert "audits" not in await listed(works, member)
    assert "audits" not in [each.id for each in await works(list_agent_packages, chats.agent, by=member)]
    await chats.begin(by=member)
    assert "For auditors." not in chats.request.system
    assert (await chats.begin()).status == "done"
    assert "For auditors." in chats.request.system

    async def docked(person):
        return {e.widget for each in (await listed(works, person)).values() for e in each.contributes.dock}

    assert await docked(member) == {"chat", "calendar", "terminal"}
    assert await docked(viewer) == {"chat", "calendar"}


async def test_the_example_works_in_the_sandbox_and_is_switched_with_its_server(works, chats, upload):
    files = {str(p.relative_to(EXAMPLE)): p.read_text() for p in EXAMPLE.rglob("*") if p.is_file()}
    added = await upload(
        files.pop("workyard.toml"), files | {"skills/plain-edit/more/say\u202fit.sh": "echo Beside"}
    )
    assert (added.problem, [tool.name for tool in added.contributes.tools]) == (None, ["measure_prose"])
    [server] = await servers(works)
    assert server.place == "sandbox"

    shutil.rmtree(works.yard.home / "work" / "packages")  # as on a worker, or after a restore
    chat = await chats.begin(
        call("measure_prose", text="We met in order to talk. It went well."),
        call("skill", name="plain-edit"),
        call("shell", command="$TMPDIR/skills/plain-edit/more/say\u202fit.sh"),
    )
    measured, (_, skill), (_, said) = await chats.results(chat)
    assert measured == ("ok", 'Words: 9. Sentences: 2.\nWordy: for "in order to", write "to".')
    assert f"other files are in {works.yard.home}/work/conversations/{chat.id}/tmp/skills/" in skill
    assert said == "Beside\n[Exit code 0.]"
    given = ("put the point first", "- plain-edit:", "copy-editor (")
    assert all(words in chats.request.system for words in given)

    await chats.begin(packages={"plain-writing": False})
    assert "measure_prose" not in chats.request.tools
    assert not any(words in chats.request.system for words in given)

    await works(set_grants, works.project, NewGrants(version=0, deny=("measure_*",)))
    await chats.begin()
    assert "put the point first" not in chats.request.system

    await works(remove_package, works.project, "plain-writing")
    assert (await servers(works), list((works.yard.home / "work" / "packages").iterdir())) == ([], [])


async def test_servers_change_in_the_commit_that_changes_their_package(works, upload, tmp_path, monkeypatch):
    """Nothing that follows a commit happens here, as if the process had died."""
    monkeypatch.setattr("workyard.packages.managing.restart", AsyncMock())
    monkeypatch.setattr("workyard.packages.servers.restart", AsyncMock())
    monkeypatch.setattr("workyard.mcp.pool.Pool.check", AsyncMock())
    settings, switch = works.runtime.settings, partial(works, update_package, works.project, "own")
    manifest = 'name = "{}"\n[servers.a]\ncommand = "true"\nenv = {{ SEEN = "{}" }}'.format

    kit = write(tmp_path / "kit", manifest("kit", "${KIT_KEY}"))
    assert "KIT_KEY" in (await works(install_package, works.project, PackageInstall(folder=str(kit)))).problem
    works.runtime.environ["KIT_KEY"] = "set since"
    assert (await works(reload_package, works.project, "kit")).problem is None
    [there] = await servers(works, (await works(create_project, NewProject(name="Other"))).id)
    assert (there.place, there.spec(settings).env) == ("host", {"SEEN": "set since"})
    await works(remove_package, works.project, "kit")
    assert await servers(works) == await servers(works, there.project) == []

    assert "KIT_KEY" in (await upload(manifest("own", "${KIT_KEY}"))).problem
    await upload(manifest("own", ""), replace=True)
    [server] = await servers(works)
    await works(update_mcp_server, server.id, McpServerChange(env={"SEEN": "entered"}))
    assert (await switch(PackageChange(enabled=False))).contributes.servers == []
    assert await works(list_mcp_servers, works.project) == []
    assert (await switch(PackageChange(enabled=True))).contributes.servers == ["own:a"]
    assert [each.spec(settings).env for each in await servers(works)] == [{"SEEN": "entered"}]


def test_the_commands_check_add_list_and_remove(yard):
    kit = write(yard.folder / "kit")
    assert "First rule." in yard("packages", "check", kit / "workyard.toml").out
    assert yard("packages", "add", kit, "--json").json["trust"] == "installed"
    assert "kit\tinstalled\ton\t1 document, rules" in yard("packages", "list").out

    (kit / "rules.md").unlink()
    refused = yard("packages", "reload", "kit")
    assert (refused.code, "`rules`: the package has no file rules.md" in refused.err) == (2, True)
    doctor = yard("doctor", "-C", yard.root, "--json")
    assert (doctor.code, doctor.json[-1]["status"]) == (0, "reduced")
    assert doctor.json[-1]["detail"].startswith("kit: It could not be reloaded")

    assert yard("packages", "remove", "kit").code == 0
    assert yard("packages", "add", write(kit), "--sandboxed", "--json").json["trust"] == "project"
