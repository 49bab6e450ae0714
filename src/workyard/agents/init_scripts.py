"""What may be saved as an agent's init script."""

import re

from workyard.agents.secrets import refuse_secrets
from workyard.errors import InvalidInput

MAX_SCRIPT_BYTES = 16 * 1024


def checked_script(typed: str | None) -> str | None:
    """Bash would take a byte order mark or a carriage return for part of a word, so they are dropped."""
    script = re.sub(r"\r\n?", "\n", (typed or "").removeprefix("\ufeff"))
    if not script.strip():
        return None
    if (size := len(script.encode())) > MAX_SCRIPT_BYTES:
        raise InvalidInput(
            f"The init script is {size:,} bytes, and the limit is {MAX_SCRIPT_BYTES:,}. "
            "Keep a longer one in the workspace, and call it from here."
        )
    if "\0" in script:
        raise InvalidInput(
            "The init script holds a NUL character. If it came from a file, save that as UTF-8."
        )
    refuse_secrets(script, "the init script")
    return script
