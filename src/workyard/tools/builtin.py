"""The packages of tools that need nothing but a computer, in the order that models see them."""

from workyard.tools.files import fs_edit, fs_read, fs_write
from workyard.tools.search import fs_glob, fs_grep
from workyard.tools.shell import shell, shell_job
from workyard.tools.talk import ask, todos
from workyard.tools.tool import Package
from workyard.tools.web import web_fetch

BUILT_IN = (
    Package("files", (fs_read, fs_write, fs_edit, fs_glob, fs_grep)),
    Package("shell", (shell, shell_job)),
    Package("planning", (todos, ask)),
    Package("web", (web_fetch,)),
)
