from workyard.operations import Services
from workyard.tools.tool import Package


def task_tools(services: Services) -> Package:
    return Package("workyard", ())
