"""Reading a `SKILL.md`: YAML between two lines of `---`, and then Markdown."""

import re
import unicodedata
from functools import lru_cache
from io import BytesIO, TextIOWrapper

from pydantic import ValidationError

from workyard.errors import InvalidInput, TooLarge
from workyard.skills.fields import MAX_SKILL_BYTES, SkillText, first_fault

FILE = "SKILL.md"
MAX_FRONT_CHARS = 8_000

_RULE = re.compile(r"^---[^\S\n]*$", re.MULTILINE)
_FIELDS = {"name": "name", "description": "description", "allowed-tools": "allowed_tools"}


@lru_cache(maxsize=256)  # the same files are read at every turn
def read_skill(folder: str, content: bytes) -> SkillText:
    if len(content) > MAX_SKILL_BYTES:
        raise TooLarge(f"Its {FILE} is over {MAX_SKILL_BYTES:,} bytes. Move details to other files.")
    try:
        text = TextIOWrapper(BytesIO(content), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise InvalidInput(f"Its {FILE} is not UTF-8 text. Save it as UTF-8.") from None
    parts = _RULE.split(text, maxsplit=2)
    if len(parts) < 3 or parts[0].strip():
        raise InvalidInput(f"Its {FILE} must begin with `name` and `description`, between two lines of ---.")
    blank, front, instructions = parts
    found = _front_matter(blank + front.replace("\xa0", " "))  # as it is when copied from a web page
    fields = {ours: found[theirs] for theirs, ours in _FIELDS.items() if theirs in found}
    try:
        skill = SkillText.model_validate(fields | {"instructions": instructions})
    except ValidationError as error:
        raise InvalidInput(first_fault(error)) from None
    if skill.name != unicodedata.normalize("NFC", folder):
        raise InvalidInput(f"Its `name` is {skill.name}, but must be that of its folder.")
    return skill


def _front_matter(text: str) -> dict[str, object]:
    import yaml  # here, since most workspaces have no skills

    if len(text) > MAX_FRONT_CHARS:
        raise TooLarge(f"Its front matter is over {MAX_FRONT_CHARS:,} characters.")
    try:
        # This loader makes only strings, lists and mappings. It merges nothing and copies no alias.
        found = yaml.load(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = f" in line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InvalidInput(
            f"Its front matter is not YAML{line}: {error.problem}. "
            "A value needs quotes if it holds a colon or begins with a symbol."
        ) from None
    except (yaml.YAMLError, ValueError, OverflowError):
        raise InvalidInput("Its front matter holds a character that YAML does not allow.") from None
    except RecursionError:
        raise InvalidInput("Its front matter is nested too deeply.") from None
    if not isinstance(found, dict):
        raise InvalidInput("Its front matter must be lines such as `name: review`.")
    return found
