import gzip
import ssl
import subprocess

import pytest

from tests.support.scripted import call
from tests.support.site import serving


def fetch(yard, url, *flags):
    return yard.run("--guard", "auto", *flags, script=[call("web_fetch", url=url)]).results[0]


def test_a_page_comes_as_markdown_in_its_own_encoding(yard, site):
    html = "<script>alert(1)</script><h1>Café</h1><a href='/next'>Next</a>".encode("latin-1")
    site.pages["/"] = (200, {"Content-Type": "text/html; charset=iso-8859-1"}, html)
    assert fetch(yard, site.url, "--allow-host", site.host)["text"].endswith("\n\n# Café\n\n[Next](/next)")


@pytest.mark.parametrize("network", ["none", "listed", "any"])
def test_loopback_must_be_listed_by_name(yard, site, network):
    assert fetch(yard, site.url, "--network", network)["outcome"] == "refused"
    assert site.visits == []


def test_a_redirect_obeys_the_same_rule(yard, site):
    with serving() as other:
        site.pages |= {"/": (302, {"Location": "/hop"}, b""), "/hop": (302, {"Location": other.url}, b"")}
        other.pages["/"] = "arrived"
        assert fetch(yard, site.url, "--allow-host", site.host)["outcome"] == "refused"
        assert other.visits == []
        assert (
            "arrived" in fetch(yard, site.url, "--allow-host", site.host, "--allow-host", other.host)["text"]
        )


def test_a_new_host_is_asked_about_once(yard, public_site):
    public_site.pages |= {"/a": "A", "/b": "B"}
    waiting = yard.run(script=[call("web_fetch", url=f"{public_site.url}/{page}") for page in "ab"])
    assert (waiting.decision["subject"]["url"], public_site.visits) == (f"{public_site.url}/a", [])

    yard("approve", waiting.decision["decision"])
    assert yard.resume(waiting.conversation).outcomes == ["ok", "ok"]
    assert public_site.visits == [(public_site.host, "/a"), (public_site.host, "/b")]


def test_tls_is_checked_against_the_name_and_not_the_address(yard):
    key, certificate = yard.folder / "key.pem", yard.folder / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=DNS:localhost"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    yard.env["SSL_CERT_FILE"] = str(certificate)
    with serving(tls) as site:
        site.pages["/"] = "secure"
        good, bad = (
            fetch(yard, f"https://{name}:{site.server_port}/", "--allow-host", name)["text"]
            for name in ("localhost", "127.0.0.1")
        )
    assert good.endswith("secure")
    assert "certificate" in bad.lower()


@pytest.mark.parametrize(
    ("page", "told"),
    [
        ((302, {"Location": "/"}, b""), "redirects more than"),
        ((302, {"Location": "file:///nowhere"}, b""), "Only http"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b"x" * 50_000_000)), "is over 3 MB"),
        ((500, {}, b"Broken"), "500 Internal Server Error"),
    ],
    ids=["endless redirects", "another scheme", "too large", "a failure"],
)
def test_a_bad_page_is_a_clear_error(yard, site, page, told):
    site.pages["/"] = page
    result = fetch(yard, site.url, "--allow-host", site.host)
    assert (result["outcome"], told in result["text"]) == ("error", True)
