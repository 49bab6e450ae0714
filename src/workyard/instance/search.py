from workyard.operations import Services
from workyard.tools.tool import Package


def search_tools(services: Services) -> Package:
    return Package("workyard", ())
