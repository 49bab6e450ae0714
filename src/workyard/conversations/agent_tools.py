from workyard.conversations.runtime import Runtime
from workyard.tools.tool import Package


def agent_tools(runtime: Runtime) -> Package:
    return Package("agents", ())
