"""Which of our tools a skill's `allowed-tools` mean. Most skills were written for other products."""

from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase

_OTHER_NAMES = {
    "shell": ("bash", "powershell", "terminal", "run_shell_command", "exec_command"),
    "shell_job": ("bashoutput", "killshell", "killbash"),
    "fs_read": ("read", "read_file", "view", "ls", "list", "list_directory", "notebookread"),
    "fs_write": ("write", "write_file"),
    "fs_edit": ("edit", "multiedit", "edit_file", "replace", "patch", "apply_patch", "notebookedit"),
    "fs_glob": ("glob",),
    "fs_grep": ("grep", "search_file_content"),
    "web_fetch": ("webfetch", "fetch"),
    "web_search": ("websearch", "google_web_search"),
    "todos": ("todowrite", "todoread", "update_plan"),
    "ask": ("askuserquestion", "question"),
}
_OURS = {theirs: ours for ours, names in _OTHER_NAMES.items() for theirs in names}


def has_any(declared: Iterable[str], granted: Collection[str]) -> bool:
    """What follows a name, as in `Bash(git:*)`, is left to the gate to judge, call by call."""
    names = {entry.partition("(")[0].strip().lower() for entry in declared}
    return any(fnmatchcase(tool.lower(), _OURS.get(name, name)) for name in names for tool in granted)
