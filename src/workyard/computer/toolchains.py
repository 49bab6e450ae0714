"""Finding the software that commands need, without opening what lies around it."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from workyard.policy.boundary import is_within

SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt"),
    *("/nix", "/gnu/store", "/snap", "/home/linuxbrew/.linuxbrew", "/var/cache/fontconfig", "/var/lib/dpkg"),
    *(
        "/System/Library",
        "/Library",
        "/Applications/Xcode.app",
        "/private/var/select",
        "/private/var/db/timezone",
    ),
)

HOMES = {
    "PYENV_ROOT": ".pyenv",
    "RBENV_ROOT": ".rbenv",
    "NODENV_ROOT": ".nodenv",
    "GOENV_ROOT": ".goenv",
    "RUSTUP_HOME": ".rustup",
    "NVM_DIR": ".nvm",
    "VOLTA_HOME": ".volta",
    "SDKMAN_DIR": ".sdkman",
    "ASDF_DATA_DIR": ".asdf",
    "MISE_DATA_DIR": ".local/share/mise",
    "JAVA_HOME": None,
    "GOROOT": None,
    "DOTNET_ROOT": None,
}
"""Each variable that names a toolchain's folder, and where in the home folder that is by default."""

CERTIFICATES = (
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "PIP_CERT", "GIT_SSL_CAINFO"),
    *("NODE_EXTRA_CA_CERTS", "CARGO_HTTP_CAINFO", "NIX_SSL_CERT_FILE", "AWS_CA_BUNDLE"),
)

_UNNAMED = (
    ".local/share/uv/python",
    ".local/share/uv/tools",
    ".local/share/pipx",
    ".local/pipx",
    ".local/lib",
)


def toolchain_homes(user_home: str, environ: Mapping[str, str]) -> dict[str, str]:
    """Commands have a home folder of their own, so even the defaults need spelling out."""
    homes = {name: environ.get(name) or (usual and f"{user_home}/{usual}") for name, usual in HOMES.items()}
    return {name: folder for name, folder in homes.items() if folder and os.path.isdir(folder)}


def trusted_path(environ: Mapping[str, str], open_folders: Sequence[str]) -> str:
    """The PATH, less the entries where a command may have put a program or a link."""
    entries = environ.get("PATH", os.defpath).split(os.pathsep)
    # In a workspace that holds the whole system there is nothing to prefer.
    return os.pathsep.join(dict.fromkeys(_settled(entries, open_folders))) or os.defpath


def toolchains(user_home: str, environ: Mapping[str, str], open_folders: Sequence[str]) -> set[str]:
    """The real paths of the system's folders, of the toolchains and of what the PATH leads to."""
    system = {os.path.realpath(folder) for folder in SYSTEM}
    wanted = [
        *toolchain_homes(user_home, environ).values(),
        *(f"{user_home}/{folder}" for folder in _UNNAMED),
        *(environ.get(name, "") for name in CERTIFICATES),
    ]
    for folder in trusted_path(environ, open_folders).split(os.pathsep):
        if not any(is_within(folder, each) for each in system) and not is_within(user_home, folder):
            wanted += [folder, *installation(folder, user_home)]
            for program in _settled(_links_in(folder), open_folders):
                wanted += [program, *installation(os.path.dirname(program), user_home)]
    found = system | set(_settled(wanted, open_folders))
    return {path for path in found if os.path.exists(path) and not is_within(user_home, path)}


def installation(programs: str, user_home: str) -> list[str]:
    """What the programs in a `bin` folder may need from beside it."""
    prefix, name = os.path.split(programs)
    if name not in ("bin", "sbin"):
        return []
    if is_within(user_home, prefix) or prefix == f"{user_home}/.local":
        return [programs, f"{prefix}/lib"]
    if any(os.path.exists(f"{prefix}/{mark}") for mark in ("pyvenv.cfg", "conda-meta", "pkg/tool")):
        return [prefix]
    return [programs, *(f"{prefix}/{part}" for part in ("lib", "lib64", "libexec", "include", "share"))]


def _links_in(folder: str) -> list[str]:
    with suppress(OSError), os.scandir(folder) as entries:
        return [entry.path for entry in entries if entry.is_symlink() and os.path.isfile(entry)]
    return []


def _settled(paths: Iterable[str], open_folders: Sequence[str]) -> Iterator[str]:
    """Where each path leads, unless the way there is through a folder in which commands can plant links."""
    for path in paths:
        with suppress(OSError):
            if os.path.isabs(path) and (real := _resolve(Path(path), open_folders)):
                yield real


def _resolve(path: Path, open_folders: Sequence[str]) -> str | None:
    os.stat(path)  # raises for what is missing, and for a loop of links
    here = "/"
    for name in path.parts[1:]:
        step = os.path.normpath(os.path.join(here, name))
        if any(is_within(step, folder) for folder in open_folders):
            return None
        if not os.path.islink(step):
            here = step
        elif target := _resolve(Path(here, os.readlink(step)), open_folders):
            here = target
        else:
            return None
    return here
