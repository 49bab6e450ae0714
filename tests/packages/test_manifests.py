import io
import json
import stat
import zipfile
from pathlib import Path

import pytest

from workyard.app import TOOLS
from workyard.computer.visiting import visit
from workyard.errors import InvalidInput, TooLarge
from workyard.packages import gathering, shipped
from workyard.packages.building import build
from workyard.packages.gathering import as_zip, from_folder, from_zip
from workyard.packages.manifest import manifest_schema
from workyard.tools.builtin import BUILT_IN

ROOT = Path(__file__).parents[2]
SKILL = b"---\nname: tidy\ndescription: Tidy up.\n---\nTidy.\n"
FILES = {"r.md": b"Be brief.\nBe kind.\n", "ui/w.html": b"<p>", "top.html": b"<p>", "s/tidy/SKILL.md": SKILL}
WHOLE = """\
name = "kit"
title = "Café"
rules = "r.md"
skills = ["s/tidy"]

[personas.critic]
description = "finds faults"
prompt = '''
One.
Two.'''

[widgets.board]
title = "Board"
file = "ui/w.html"

[[dock]]
widget = "board"
"""


def built(manifest, files=FILES):
    content = manifest.encode() if isinstance(manifest, str) else manifest
    return build({"workyard.toml": content, **files}.get, "project").package


def test_the_published_schema_is_the_models():
    published = json.loads((ROOT / "docs/workyard.schema.json").read_text())
    assert published == manifest_schema(), "python -m workyard.packages.manifest > docs/workyard.schema.json"


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b"\n", b"\r"),
        lambda text: text.rstrip(),
        lambda text: text.replace(b'"s/tidy"', rb"'.\s\tidy\'"),
        lambda text: text.replace(b'"s/tidy"', b'"./s/tidy/SKILL.md"'),
    ],
)
def test_files_as_people_save_them_read_like_clean_ones(saved):
    package = built(saved(WHOLE.encode()), {path: saved(content) for path, content in FILES.items()})
    assert package == built(WHOLE)
    assert (package.title, package.rules, package.personas[0].prompt, package.dock[0].title) == (
        "Café",
        "Be brief.\nBe kind.",
        "One.\nTwo.",
        "Board",
    )


@pytest.mark.parametrize(
    ("rest", "said"),
    [
        ('trust = "built_in"', "`trust`: a package cannot choose its trust"),
        ('skill = ["s/tidy"]', "`skill`: there is no such key (did you mean `skills`?)"),
        ('skills = "s/tidy"', "`skills`: must be a list"),
        ('skills = ["ui"]', "`skills[0]`: the package has no file ui/SKILL.md"),
        ("version = 1.0", "`version`: must be text"),
        ('requires = "root"', "`requires`: Input should be 'chat'"),
        ('rules = "../r.md"', "`rules`: ../r.md leads out of the package's folder"),
        ('documents = ["r.md", "/etc/motd"]', "`documents[1]`: /etc/motd leads out"),
        ("documents = ['C:\\notes.md']", "`documents[0]`: C:\\notes.md leads out"),
        ('tools = ["run"]', "`tools`: only a Python distribution has in-process tools"),
        ('[personas.Bad]\ndescription = "a"\nprompt = "b"', "`personas.Bad`: must be lower-case"),
        ('[personas.a]\ndescription = "a"', "`personas.a.prompt`: it is required"),
        ("[servers.a]", "`servers.a`: give either a command or a url"),
        ('[servers.a]\ncommand = "x"\ncwd = ".."', "`servers.a.cwd`: .. leads out"),
        ('[servers.a]\ncommand = "x"\nrules = "r.md"', "own keys come before the first [table]"),
        ('[widgets.a]\ntitle = "A"\nfile = "top.html"', "`widgets.a`: add a [[dock]] entry"),
        ('[widgets.a]\ntitle = "A"\ndock = false', "`widgets.a.file`: it is required"),
        ('[[dock]]\nwidget = "a"', "`dock[0].widget`: the package has no widget a"),
        ('[cards.a]\nfile = "top.html"\nbundle = true', "`cards.a.bundle`: a bundle needs a folder"),
        ('[cards.a]\nfile = "top.html"\nheight = 9000', "`cards.a.height`: Input should be less than"),
        ("title = Kit", "is not valid TOML: Invalid value (at line 2, column 9)"),
        ('title\xa0= "Kit"', "It has no-break spaces"),
        ("a = " + "[" * 5_000, "nested too deeply"),
        ("#" * 100_000, "over the limit of 100 kB"),
    ],
    ids=lambda text: text[:30],
)
def test_an_error_names_the_file_and_the_key(rest, said):
    with pytest.raises(InvalidInput, match=r"^workyard\.toml") as refusal:
        built(f'name = "kit"\n{rest}\n')
    assert said in str(refusal.value)


def test_an_error_in_another_file_names_that_too():
    with pytest.raises(InvalidInput, match=r"`skills\[0\]`: in s/tidy/SKILL.md: It has no `description`"):
        built(WHOLE, FILES | {"s/tidy/SKILL.md": b"---\nname: tidy\n---\n"})
    with pytest.raises(InvalidInput, match=r"`rules`: r.md is not UTF-8"):
        built(WHOLE, FILES | {"r.md": "Be brief.".encode("utf-16")})


def test_a_widget_may_opt_out_of_the_dock():
    package = built('name = "kit"\n[widgets.a]\ntitle = "A"\nfile = "top.html"\ndock = false')
    assert ([widget.name for widget in package.widgets], package.dock) == (["a"], ())


async def test_a_folder_is_read_without_hidden_files_and_no_link_leads_out(tmp_path, monkeypatch):
    (kit := tmp_path / "kit").mkdir()
    for name in ("kit/workyard.toml", "kit/.env", "beside.md"):
        (tmp_path / name).write_text(name)
    (link := kit / "link.md").symlink_to("workyard.toml")

    async def gathered():
        environ = {"HOME": str(tmp_path / "user")}
        return await from_folder(await visit(str(tmp_path), home=tmp_path / "data", environ=environ), "kit")

    assert await gathered() == dict.fromkeys(["link.md", "workyard.toml"], b"kit/workyard.toml")
    for target, said in {
        "../beside.md": "leads out",
        "..": "leads out",
        ".env": "hidden",
        ".": "folder",
    }.items():
        link.unlink()
        link.symlink_to(target)
        with pytest.raises(InvalidInput, match=said):
            await gathered()
    link.unlink()
    (kit / "workyard.toml\\a").touch()
    with pytest.raises(InvalidInput, match="both as a file and as a folder"):
        await gathered()
    monkeypatch.setattr(gathering, "MAX_PACKAGE_BYTES", 10)
    with pytest.raises(TooLarge):
        await gathered()


def test_a_zip_file_may_wrap_the_package_in_a_folder_as_desktops_do():
    wrapped = {"kit/workyard.toml": b"a", "kit\\ui\\w.html": b"b", "__MACOSX/kit/._a": b"", ".DS_Store": b""}
    assert from_zip(as_zip(wrapped)) == {"workyard.toml": b"a", "ui/w.html": b"b"}


def test_names_are_read_as_a_mac_writes_them():
    """Its zip files have no flag for UTF-8, and its screenshots have a narrow space."""
    name = "Café at 9.41\u202fAM \U0001f469\u200d\U0001f4bb.png"
    stand_in = "x" * len(name.encode())
    unflagged = as_zip({"workyard.toml": b"", stand_in: b"png"}).replace(stand_in.encode(), name.encode())
    assert from_zip(unflagged) == {"workyard.toml": b"", name: b"png"}


def test_a_zip_file_that_is_no_plain_folder_is_refused():
    link = zipfile.ZipInfo("r.md")
    link.external_attr = stat.S_IFLNK << 16
    with zipfile.ZipFile(linked := io.BytesIO(), "w") as archive:
        archive.writestr(link, "../r.md")
    for content, said in [
        (linked.getvalue(), "is a link"),
        (as_zip({"cafX": b""}).replace(b"cafX", "café".encode("cp437")), "is not UTF-8"),
        *((as_zip({f"a{each}b": b""}), "not the path of a file") for each in "\n\x1b\u202e\u2028"),
        (as_zip({"../a": b""}), "leads out"),
        (as_zip({"a": b"", "a/b": b""}), "both as a file and as a folder"),
        (as_zip({"a": bytes(gathering.MAX_PACKAGE_BYTES + 1)}), "over the limit of 20 MB"),
        (as_zip({str(number): b"" for number in range(2_001)}), "over the limit of 2,000 files"),
        (as_zip({f"{number}/{'a/' * 200}a": b"" for number in range(10)}), "2,000 files and folders"),
        (as_zip({"a": b"text"})[:-30], "damaged"),
    ]:
        with pytest.raises(InvalidInput, match=said):
            from_zip(content)


async def test_each_of_workyards_tools_is_declared(works):
    code = [*BUILT_IN, *(tools(works.runtime) for tools in TOOLS)]
    declared = {(package.name, tool.name) for package in works.runtime.packages for tool in package.tools}
    assert declared == {(package.name, tool.name) for package in code for tool in package.tools}


def test_a_tool_that_its_manifest_does_not_list_is_not_offered(tmp_path, monkeypatch):
    (tmp_path / "shell").mkdir()
    (tmp_path / "shell/workyard.toml").write_text('name = "shell"\ntools = ["shell"]')
    monkeypatch.setattr(shipped, "FOLDER", tmp_path)
    [package] = shipped.shipped(each for each in BUILT_IN if each.name == "shell")
    assert [tool.name for tool in package.tools] == ["shell"]
