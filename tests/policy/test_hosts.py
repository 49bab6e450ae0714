import pytest
from hypothesis import given
from hypothesis import strategies as st

from workyard.errors import InvalidInput
from workyard.policy import hosts
from workyard.values.terms import Access


@pytest.mark.parametrize(
    ("typed", "entry"),
    [
        ("example.com", "example.com"),
        (" Example.COM.\r\n", "example.com"),
        ("example.com:8443", "example.com:8443"),
        ("example.com/simple/", "example.com"),
        ("*.Example.com", "*.example.com"),
        ("*.example.com:8443", "*.example.com:8443"),
        ("https://me:secret@Example.com/a?b#c", "example.com"),
        ("http://localhost:3000/", "localhost:3000"),
        ("Bücher.example", "xn--bcher-kva.example"),
        ("faß.example", "xn--fa-hia.example"),
        ("my_service", "my_service"),
        ("0x7f.1:80", "127.0.0.1:80"),
        ("0:0::1", "[::1]"),
        ("[::1]:8080", "[::1]:8080"),
        ("http://[::ffff:10.0.0.1]/", "10.0.0.1"),
    ],
)
def test_what_a_person_types_becomes_one_entry(typed, entry):
    assert hosts.parse_entry(typed) == entry


@pytest.mark.parametrize(
    "typed",
    [
        *("", "*", "*.", "a.*.com", "*example.com", "a b", "a,b", "a..b", "a\nb", "a" * 64),
        *("a:0", "a:65536", "a:http", "[::1", "fe80::1%eth0", "10.0.0.0/8", "*.0.0.1", "1.2.3.256", "a.1"),
    ],
)
def test_what_is_no_host_is_an_error_with_examples(typed):
    with pytest.raises(InvalidInput, match=r"such as example\.com"):
        hosts.parse_entry(typed)


@given(st.text("a1.:*[]/@xü0", max_size=12))
def test_an_entry_parses_as_itself(typed):
    try:
        entry = hosts.parse_entry(typed)
    except InvalidInput:
        return
    assert hosts.parse_entry(entry) == entry


def test_an_entry_names_its_port_unless_that_is_a_web_port():
    entries = [hosts.entry("Example.com.", port) for port in (80, 443, 22)]
    assert entries == ["example.com", "example.com", "example.com:22"]
    assert hosts.entry("::1", 8080) == "[::1]:8080"


@pytest.mark.parametrize(
    ("listed", "host", "port", "covered"),
    [
        ("example.com", "EXAMPLE.com.", 22, True),
        ("example.com", "www.example.com", 443, False),
        ("example.com:8443", "example.com", 8443, True),
        ("example.com:8443", "example.com", 443, False),
        ("*.example.com", "a.b.example.com", 443, True),
        ("*.example.com", "example.com", 443, False),
        ("*.example.com", "badexample.com", 443, False),
        ("*.example.com", "a.example.com.test", 443, False),
        ("*.example.com:8443", "a.example.com", 443, False),
        ("[::1]", "0::1", 80, True),
    ],
)
def test_an_entry_covers_just_what_it_names(listed, host, port, covered):
    assert hosts.is_on([listed], host, port) == covered


def test_only_a_host_listed_by_its_own_name_may_be_private():
    access = Access(hosts=("db.example:5432", "*.corp.example"))
    assert hosts.may_be_private("db.example", 5432, access)
    assert hosts.may_be_private("pypi.org", 443, access)
    assert not hosts.may_be_private("pypi.org", 22, access)
    assert not hosts.may_be_private("db.example", 22, access)
    assert not hosts.may_be_private("wiki.corp.example", 443, access)


@pytest.mark.parametrize(
    "address",
    [
        *("0.0.0.0", "10.1.2.3", "100.64.0.1", "127.0.0.1", "169.254.169.254", "172.31.255.255", "192.0.0.8"),
        *("192.168.1.1", "198.18.0.1", "203.0.113.1", "224.0.0.1", "240.0.0.1", "255.255.255.255"),
        *(
            "::",
            "::1",
            "::10.0.0.1",
            "fc00::1",
            "fe80::1%eth0",
            "fec0::1",
            "ff0e::1",
            "2001::1",
            "2001:db8::1",
        ),
        *("64:ff9b:1::808:808", "", "example.com"),
    ],
)
def test_special_addresses_are_not_public(address):
    assert not hosts.is_public(address)


@pytest.mark.parametrize("address", ["1.1.1.1", "100.128.0.1", "172.32.0.1", "223.255.255.1", "2606:4700::1"])
def test_ordinary_addresses_are_public(address):
    assert hosts.is_public(address)


@given(st.ip_addresses(v=4))
def test_an_address_inside_an_ipv6_one_is_judged_as_itself(address):
    high, low = divmod(int(address), 65_536)
    forms = [f"::ffff:{address}", f"64:ff9b::{address}", f"2002:{high:x}:{low:x}::1"]
    assert {hosts.is_public(form) for form in forms} == {hosts.is_public(str(address))}


def test_the_manual_lists_the_built_in_hosts(pytestconfig):
    manual = (pytestconfig.rootpath / "docs/reference/permissions.md").read_text()
    assert "\n".join(f"| {use} | {', '.join(names)} |" for use, names in hosts.BUILT_IN.items()) in manual
