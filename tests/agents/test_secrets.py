import random
import socket
import string

import pytest

from workyard.agents.prompt import SHIPPED
from workyard.agents.secrets import refuse_secrets
from workyard.agents.templates import TEMPLATES
from workyard.errors import InvalidInput

HEX = "0123456789abcdef"


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


SECRETS = [
    ("Anthropic API Key", f"sk-ant-api03-{noise(40)}_-{noise(51)}AA"),
    ("OpenAI API Key", f"sk-proj-{noise(74)}_{noise(81)}"),
    ("OpenAI API Key", f"sk-{noise(48)}"),
    ("OpenRouter API Key", f"sk-or-v1-{noise(64, HEX)}"),
    ("Google API Key", f"AIza{noise(35)}"),
    ("Google API Key", f"AQ.Ab{noise(48)}"),
    ("Ollama API Key", f"{noise(32, HEX)}.{noise(24)}"),
    ("GitHub Token", f"ghp_{noise(36)}"),
    ("GitHub Token", f"github_pat_{noise(22)}_{noise(59)}"),
    ("GitLab Token", f"glpat-{noise(20)}"),
    ("Hugging Face Token", f"hf_{noise(34, string.ascii_letters)}"),
    ("PyPI Token", f"pypi-AgEI{noise(90)}"),
    ("Workyard Token", f"wy_{noise(64, HEX)}"),
    ("AWS Access Key", f"AKIA{noise(16, string.ascii_uppercase)}"),
    ("Slack Token", f"xoxb-{noise(12, string.digits)}-{noise(24)}"),
    ("JSON Web Token", f"eyJ{noise(30)}.eyJ{noise(60)}.{noise(43)}"),
    ("Basic Auth Credentials", f"https://ada:{noise(20)}7@git.test/repo"),
    ("Private Key", "-----BEGIN OPENSSH " + f"PRIVATE KEY-----\r\n  {noise(70)}\r\n"),
]


@pytest.mark.parametrize(("kind", "secret"), SECRETS, ids=[kind for kind, _ in SECRETS])
def test_a_secret_is_named_by_kind_and_line_and_never_repeated_or_sent(kind, secret, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it went to the network"))
    with pytest.raises(InvalidInput) as refusal:
        refuse_secrets(f"set -e\n\nKEY='{secret}'  # pragma: allowlist secret\n", "the script")
    assert str(refusal.value).startswith(f"Line 3 of the script seems to hold a secret ({kind})")
    assert secret.strip()[-12:] not in str(refusal.value)


def test_ordinary_scripts_and_prose_pass():
    for text in [
        SHIPPED,
        *(template.prompt for template in TEMPLATES if template.prompt),
        f"git checkout {noise(40, HEX)} && echo '{noise(64, HEX)}  tool.tgz' | sha256sum -c",
        f"integrity: sha512-{noise(86)}== dist/{noise(32, HEX)}.production-bundle-main.js",
        'export API_KEY="$TOKEN"; git clone https://x:${GITHUB_TOKEN}@github.com/a/b',
        "DATABASE_URL=postgres://postgres:postgres@localhost/app PASSWORD=changeme",
        f"Keys look like ghp_{'x' * 36} or sk-ant-api03-{'X' * 90}, or AKIAIOSFODNN7" + "EXAMPLE.",
        "Never print a line such as BEGIN RSA PRIVATE KEY. Use task-management-and-planning-for-the-team.",
    ]:
        refuse_secrets(text, "the prompt")
