from tests.support.team import new_team, team  # noqa: F401
