from workyard.operations import Services
from workyard.tools.tool import Package


def skill_tools(services: Services) -> Package:
    return Package("skills", ())
