"""From a package's files to what it contributes. Whoever calls this knows where it came from."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from workyard.errors import InvalidInput
from workyard.mcp.spec import McpServerSpec
from workyard.packages.manifest import FILE, Manifest, fault, plain_path, read_manifest, text_of
from workyard.skills import reading
from workyard.skills.fields import MAX_SKILL_BYTES
from workyard.tools.tool import Package, Persona, Tool
from workyard.tools.widgets import DockEntry, PackageCard, PackageWidget
from workyard.words import Trust

MAX_RULES_BYTES = 20_000
MAX_DOCUMENTS_BYTES = 100_000
MAX_PAGE_BYTES = 2_000_000

_NOT_IN_PROCESS = (
    "only a Python distribution has in-process tools. Install one with pip, and `workyard packages show` "
    "checks it. Any other package gives its tools through `servers`"
)

Read = Callable[[str], bytes | None]
"""A file's content by its path, or `None` if there is none."""


@dataclass(frozen=True)
class Built:
    package: Package
    servers: Mapping[str, McpServerSpec]


def build(read: Read, trust: Trust, tool_named: Callable[[str], Tool] | None = None) -> Built:
    """It raises `InvalidInput`, naming the file and the key. Only what runs in-process has `tool_named`."""
    if (content := read(FILE)) is None:
        raise InvalidInput(f"There is no {FILE} at the top of the package.")
    manifest = read_manifest(content)
    _check_servers(manifest, in_process=tool_named is not None)
    package = Package(
        name=manifest.name,
        title=manifest.title,
        description=manifest.description,
        version=manifest.version,
        requires=manifest.requires,
        trust=trust,
        tools=tuple(_tools(manifest, tool_named)),
        rules=_text(read, "rules", manifest.rules, MAX_RULES_BYTES) if manifest.rules else "",
        skills=_skills(manifest, read, check=trust != "built_in"),
        documents=_documents(manifest, read),
        personas=tuple(
            Persona(name, each.description, each.prompt.strip(), each.tools)
            for name, each in manifest.personas.items()
        ),
        widgets=tuple(_widgets(manifest, read, trust)),
        dock=tuple(_dock(manifest)),
        cards=tuple(_cards(manifest, read)),
    )
    return Built(package, manifest.servers)


def skill_files(package: Package, paths: Iterable[str]) -> tuple[str, ...]:
    """Those of `paths` that lie beside a `SKILL.md`, or below."""
    folders = tuple(f"{folder}/" for folder in package.skills)
    own = {folder + reading.FILE for folder in folders}
    return tuple(sorted(path for path in paths if path.startswith(folders) and path not in own))


@contextmanager
def _under(key: str, file: str = "") -> Iterator[None]:
    try:
        yield
    except (InvalidInput, ValueError) as error:
        raise fault(key, f"in {file}: {error}" if file else str(error)) from None


def _text(read: Read, key: str, path: str, limit: int) -> str:
    if (content := read(path)) is None:
        raise fault(key, f"the package has no file {path}")
    if len(content) > limit:
        raise fault(key, f"{path} is over the limit of {limit // 1000:,} kB")
    with _under(key):
        return text_of(path, content).strip()


def _check_servers(manifest: Manifest, *, in_process: bool) -> None:
    if in_process and manifest.servers:
        raise fault("servers", "a Python distribution gives its tools as functions, under `tools`")
    for name, server in manifest.servers.items():
        if server.cwd not in (None, "."):
            with _under(f"servers.{name}.cwd"):
                plain_path(server.cwd or "")


def _tools(manifest: Manifest, tool_named: Callable[[str], Tool] | None) -> Iterator[Tool]:
    for name in dict.fromkeys(manifest.tools):
        if tool_named is None:
            raise fault("tools", _NOT_IN_PROCESS)
        with _under(f"tools[{manifest.tools.index(name)}]"):
            found = tool_named(name)
        yield found


def _skills(manifest: Manifest, read: Read, *, check: bool) -> dict[str, str]:
    """Checking one loads a YAML parser, which start-up is spared."""
    skills: dict[str, str] = {}
    for index, path in enumerate(manifest.skills):
        key, folder = f"skills[{index}]", path.removesuffix(f"/{reading.FILE}")
        name, file = posixpath.basename(folder), f"{folder}/{reading.FILE}"
        if name in map(posixpath.basename, skills):
            raise fault(key, f"there is a skill {name} already")
        skills[folder] = _text(read, key, file, MAX_SKILL_BYTES)
        if check:
            with _under(key, file):
                reading.read_skill(name, skills[folder].encode())
    return skills


def _documents(manifest: Manifest, read: Read) -> dict[str, str]:
    documents = {
        path: _text(read, f"documents[{index}]", path, MAX_DOCUMENTS_BYTES)
        for index, path in enumerate(manifest.documents)
    }
    if sum(len(text.encode()) for text in documents.values()) > MAX_DOCUMENTS_BYTES:
        raise fault("documents", f"together they are over the limit of {MAX_DOCUMENTS_BYTES // 1000} kB")
    return documents


def _widgets(manifest: Manifest, read: Read, trust: Trust) -> Iterator[PackageWidget]:
    docked = {entry.widget for entry in manifest.dock}
    for name, widget in manifest.widgets.items():
        key = f"widgets.{name}"
        if widget.dock is None and name not in docked:
            raise fault(key, f'add a [[dock]] entry with `widget = "{name}"`, or say `dock = false` here')
        if widget.dock is False and name in docked:
            raise fault(f"{key}.dock", "it is false, but a [[dock]] entry opens this widget")
        if widget.file:
            _check_page(read, key, widget.file, widget.bundle)
        elif trust != "built_in":
            raise fault(f"{key}.file", "it is required")
        yield PackageWidget(name=name, title=widget.title, file=widget.file, bundle=widget.bundle)


def _dock(manifest: Manifest) -> Iterator[DockEntry]:
    for index, entry in enumerate(manifest.dock):
        if (widget := manifest.widgets.get(entry.widget)) is None:
            raise fault(f"dock[{index}].widget", f"the package has no widget {entry.widget}")
        if any(earlier.widget == entry.widget for earlier in manifest.dock[:index]):
            raise fault(f"dock[{index}].widget", f"{entry.widget} has a dock entry already")
        yield DockEntry(widget=entry.widget, title=entry.title or widget.title, icon=entry.icon)


def _cards(manifest: Manifest, read: Read) -> Iterator[PackageCard]:
    for tool, card in manifest.cards.items():
        _check_page(read, f"cards.{tool}", card.file, card.bundle)
        yield PackageCard(tool=tool, **dict(card))


def _check_page(read: Read, key: str, file: str, bundle: bool) -> None:
    _text(read, f"{key}.file", file, MAX_PAGE_BYTES)
    if bundle and "/" not in file:
        raise fault(f"{key}.bundle", "a bundle needs a folder of its own, since all in it can be loaded")
