"""Host names, the lists that they are on, and which addresses count as public."""

import re
import socket
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from workyard.errors import InvalidInput
from workyard.values.terms import Access

WEB_PORTS = (80, 443)
MAX_NAME_CHARS = 253

BUILT_IN: dict[str, tuple[str, ...]] = {
    "Python": ("pypi.org", "files.pythonhosted.org", "conda.anaconda.org", "repo.anaconda.com"),
    "JavaScript": ("registry.npmjs.org", "registry.yarnpkg.com", "repo.yarnpkg.com", "nodejs.org", "jsr.io"),
    "Rust": ("crates.io", "index.crates.io", "static.crates.io", "static.rust-lang.org"),
    "Go": ("proxy.golang.org", "sum.golang.org"),
    "Java": ("repo.maven.apache.org", "repo1.maven.org", "plugins.gradle.org", "services.gradle.org"),
    "Ruby": ("rubygems.org", "index.rubygems.org"),
    "PHP": ("packagist.org", "repo.packagist.org"),
    ".NET": ("api.nuget.org",),
    "Dart, Elixir, Haskell, R": ("pub.dev", "repo.hex.pm", "hackage.haskell.org", "cloud.r-project.org"),
    "Git": (
        "github.com",
        "codeload.github.com",
        "raw.githubusercontent.com",
        "objects.githubusercontent.com",
        "release-assets.githubusercontent.com",
        "gitlab.com",
        "bitbucket.org",
        "codeberg.org",
    ),
}
"""What `listed` reaches to begin with, on the web ports only."""

_NAME = re.compile(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*")
_NUMBER = re.compile(r"[0-9]+|0x[0-9a-f]*")

# Spelled out because `ipaddress.is_global` differs between Python's patch releases. From IANA's registries
# of special-purpose addresses, with multicast.
_NOT_PUBLIC = tuple(
    map(
        ip_network,
        (
            "0.0.0.0/8",  # this machine
            "10.0.0.0/8",
            "100.64.0.0/10",  # carrier-grade NAT
            "127.0.0.0/8",
            "169.254.0.0/16",  # link-local, where clouds serve credentials
            "172.16.0.0/12",
            "192.0.0.0/24",  # protocol assignments
            "192.0.2.0/24",  # documentation
            "192.88.99.0/24",  # 6to4 relays
            "192.168.0.0/16",
            "198.18.0.0/15",  # benchmarking
            "198.51.100.0/24",  # documentation
            "203.0.113.0/24",  # documentation
            "224.0.0.0/3",  # multicast, reserved and broadcast
            "2001::/23",  # protocol assignments, Teredo among them
            "2001:db8::/32",  # documentation
            "3fff::/20",  # documentation
        ),
    )
)
_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")


def canonical(host: str) -> str:
    """The one spelling of a host: a lower-case ASCII name, or an address in its usual form."""
    try:
        if ":" in host:
            return _ipv6(host.removeprefix("[").removesuffix("]"))
        name = _ascii(host).lower().rstrip(".")
        if len(name) > MAX_NAME_CHARS or not _NAME.fullmatch(name):
            raise ValueError(name)
        if _NUMBER.fullmatch(name.rpartition(".")[2]):
            # Resolvers take 2130706433 and 0x7f.1 for addresses, so this must too.
            return socket.inet_ntoa(socket.inet_aton(name))
    except (ValueError, OSError):
        raise InvalidInput(f"{host[:MAX_NAME_CHARS]!r} is not a host name or an address.") from None
    return name


def _ipv6(host: str) -> str:
    address = IPv6Address(host)
    if address.scope_id:
        raise ValueError(host)
    return str(address.ipv4_mapped or address)


def _ascii(host: str) -> str:
    if host.isascii():
        return host
    import idna  # its tables take a while to load

    return idna.encode(host, uts46=True).decode()


def entry(host: str, port: int) -> str:
    """What a person is asked about: the name alone on a web port, so that a move to HTTPS asks once."""
    return exact_entry(host, None if port in WEB_PORTS else port)


def exact_entry(host: str, port: int | None) -> str:
    name = canonical(host)
    name = f"[{name}]" if ":" in name else name
    return name if port is None else f"{name}:{port}"


def parse_entry(text: str) -> str:
    """The list entry for what a person typed: `name`, `name:port`, `*.suffix`, an address or a URL."""
    typed = text.strip()
    if typed.count(":") > 1 and not re.search(r"[\[/]", typed):
        typed = f"[{typed}]"
    try:
        url = urlsplit(typed if "://" in typed else f"//{typed}")
        host, port = url.hostname or "", url.port
        suffix = host.removeprefix("*.")
        name = exact_entry(suffix, port)
        is_range = _address(canonical(suffix)) and (suffix != host or re.fullmatch(r"[^/]*/\d+", typed))
        if port == 0 or is_range or len(typed.split()) > 1:
            raise ValueError(typed)
    except (ValueError, InvalidInput):
        raise InvalidInput(
            f"{text[:MAX_NAME_CHARS]!r} is not a host. Give one name or address, such as example.com, "
            "localhost:3000 or *.example.com."
        ) from None
    return name if suffix == host else f"*.{name}"


def is_on(entries: Iterable[str], host: str, port: int) -> bool:
    """Whether an entry covers the host. One with no port covers all; `*.suffix` covers every name below."""
    name = canonical(host)
    spellings = (exact_entry(name, None), exact_entry(name, port))
    return any(
        listed in spellings
        or (listed.startswith("*.") and not _address(name) and any(s.endswith(listed[1:]) for s in spellings))
        for listed in entries
    )


def is_built_in(host: str, port: int) -> bool:
    name = canonical(host)
    return port in WEB_PORTS and any(name in names for names in BUILT_IN.values())


def may_be_private(host: str, port: int, access: Access) -> bool:
    """Whether the host is listed by its own name. A company's DNS may send a registry to its own mirror."""
    by_name = (listed for listed in access.hosts if not listed.startswith("*."))
    return is_on(by_name, host, port) or is_built_in(host, port)


def is_plainly_private(host: str) -> bool:
    """Whether it takes no lookup to see that the host is not public."""
    name = canonical(host)
    return not is_public(name) if _address(name) else name.rpartition(".")[2] == "localhost"


def names_a_private_host(listed: str) -> bool:
    """The same, for an entry of a list."""
    return is_plainly_private(urlsplit(f"//{listed.removeprefix('*.')}").hostname or "")


def is_public(address: str) -> bool:
    """Whether an IP address is on the open internet. One that carries an IPv4 address is judged as that."""
    ip = _address(address)
    if isinstance(ip, IPv6Address):
        carried = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        if carried is None and ip not in _GLOBAL_UNICAST:
            return False
        ip = carried or ip
    return ip is not None and not any(ip in network for network in _NOT_PUBLIC)


def _address(text: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(text)
    except ValueError:
        return None
