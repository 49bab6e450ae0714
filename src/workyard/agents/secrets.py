"""Keeping credentials out of text that is stored in the clear, shown to a team and sent to a model."""

import re
from functools import cache

from workyard.errors import InvalidInput

_LIBRARY_LACKS = {
    "Anthropic API Key": r"sk-ant-[a-z]+\d\d-[\w-]{40,}",
    "OpenRouter API Key": r"sk-or-v\d-[0-9a-f]{64}",
    "OpenAI API Key": r"sk-(?:(?:proj|svcacct|admin)-[\w-]{40,}|[A-Za-z0-9]{32,})",
    "Google API Key": r"AIza[\w-]{35}|AQ\.Ab[\w-]{40,}",
    "Ollama API Key": r"[0-9a-f]{32}\.(?=[\w-]{0,23}[A-Z])[\w-]{24}(?![\w.-])",
    "GitHub Token": r"github_pat_\w{60,}",
    "GitLab Token": r"glpat-[\w-]{20,}",
    "Hugging Face Token": r"hf_[A-Za-z]{34}",
    "PyPI Token": r"pypi-AgE[\w-]{50,}",
    "Workyard Token": r"wy_[0-9a-f]{64}",
    # The library's own takes quadratic time, and needs no signature.
    "JSON Web Token": r"eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}",
}
_FEWEST_DIFFERENT_CHARS = 5
_LOOKS_CHOSEN = re.compile(r"(?=.*\d)(?=.*[A-Za-z]).{10}")


def refuse_secrets(text: str, what: str) -> None:
    """`what` names the text within a sentence: "the prompt"."""
    unindented = "\n".join(line.strip() for line in text.split("\n"))  # a private key spans lines
    for kind, pattern in _patterns():
        for found in pattern.finditer(unindented):
            if not _is_placeholder(kind, found):
                line = unindented.count("\n", 0, found.start()) + 1
                raise InvalidInput(
                    f"Line {line} of {what} seems to hold a secret ({kind}), so nothing was saved. "
                    "Take it out: others can read this text."
                )


def _is_placeholder(kind: str, found: re.Match[str]) -> bool:
    """Such as a prefix and a row of x, or the password in `postgres://app:app@localhost`."""
    if kind == "Basic Auth Credentials":
        return not _LOOKS_CHOSEN.match(found[1])
    if kind == "Private Key":
        return False
    return found[0].endswith(("EXAMPLE", "EXAMPLEKEY")) or len(set(found[0][-20:])) < _FEWEST_DIFFERENT_CHARS


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    """Only the detectors' patterns are used. The library's scanner keeps its settings in a global, honours
    comments that switch it off, and can send what it finds to the issuer to be verified.

    Detectors that go by entropy, keywords or the look of a hash are left out: they refuse checksums.
    """
    from detect_secrets.plugins import (
        aws,
        basic_auth,
        discord,
        github_token,
        mailchimp,
        npm,
        private_key,
        sendgrid,
        slack,
        square_oauth,
        stripe,
    )

    detectors = (
        aws.AWSKeyDetector(),
        github_token.GitHubTokenDetector(),
        private_key.PrivateKeyDetector(),
        discord.DiscordBotTokenDetector(),
        mailchimp.MailchimpDetector(),
        npm.NpmDetector(),
        sendgrid.SendGridDetector(),
        slack.SlackDetector(),
        square_oauth.SquareOAuthDetector(),
        stripe.StripeDetector(),
        basic_auth.BasicAuthDetector(),
    )
    added = [(kind, re.compile(rf"(?<![\w-])(?:{shape})")) for kind, shape in _LIBRARY_LACKS.items()]
    return added + [(one.secret_type, pattern) for one in detectors for pattern in one.denylist]
