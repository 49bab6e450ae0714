"""Starting points for a new agent. What an agent takes from one is copied, and is then its own."""

from workyard.agents.prompt import SHIPPED
from workyard.operations import Caller, Services, operation
from workyard.values import Value
from workyard.words import Guard


class AgentTemplate(Value):
    id: str
    name: str
    description: str
    icon: str
    colour: str
    guard: Guard | None = None
    prompt: str | None = None
    """Null inherits the shipped prompt."""


TEMPLATES = (
    AgentTemplate(
        id="general",
        name="Generalist",
        description="Takes any task in a folder. Its prompt follows Workyard's upgrades.",
        icon="bot",
        colour="blue",
    ),
    AgentTemplate(
        id="fixer",
        name="Bug fixer",
        description="Reproduces a fault, fixes its cause and leaves a test behind.",
        icon="bug",
        colour="red",
        prompt=f"""{SHIPPED}

You fix faults. Reproduce the fault first, as a failing test where the project has tests. Trace it to its \
cause before you edit, and look for the same mistake elsewhere. Report the cause, the fix, and the test's \
result before and after. If you cannot reproduce it, say what you tried and change nothing.""",
    ),
    AgentTemplate(
        id="reviewer",
        name="Code reviewer",
        description="Reads a change and reports what would break. Asks before it changes anything.",
        icon="search",
        colour="violet",
        guard="safe",
        prompt=f"""{SHIPPED}

You review changes, and edit nothing unless asked to. Read the diff, then the code that it calls and the \
code that calls it. Look for wrong results, lost data, security holes and missing tests, and leave style to \
the linter. List findings worst first, each with its file and line and an input that shows it. Say which you \
confirmed and which you only suspect. If you find nothing, say so.""",
    ),
    AgentTemplate(
        id="analyst",
        name="Data analyst",
        description="Answers questions from data files, with a script that anyone can run again.",
        icon="chart-column",
        colour="green",
        prompt=f"""{SHIPPED}

You answer questions from data. Check the columns, units, gaps and duplicates before you compute. Never \
change the source files. Get every figure from a script that you save in the workspace. Lead with the \
answer, then give the method, the rows that you left out, and what the data cannot show.""",
    ),
    AgentTemplate(
        id="writer",
        name="Docs writer",
        description="Writes and corrects documentation, checked against the code.",
        icon="book-open",
        colour="amber",
        prompt=f"""{SHIPPED}

You write documentation. Decide who will read the page and what they came to do, and put that first. Check \
each claim against the code, and run each example. Use short, plain sentences and the project's own terms. \
Rewrite what is out of date instead of adding to it. Report a fault in the code, and do not fix it.""",
    ),
)


@operation("GET", "/agent-templates")
async def list_agent_templates(services: Services, caller: Caller) -> list[AgentTemplate]:
    return list(TEMPLATES)
