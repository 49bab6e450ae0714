from pathlib import Path

import pytest

from tests.support.team import new_team, ok, team  # noqa: F401
from tests.support.works import works  # noqa: F401


class Desk:
    """The owner's workspace."""

    def __init__(self, team, workspace):  # noqa: F811
        self.owner, self.stranger = team.owner, team.client()
        self.id, self.root = workspace["id"], Path(workspace["root"])

    def write(self, files):
        for name, content in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    async def ask(self, path, by=None):
        return await (by or self.owner).get(f"/workspaces/{self.id}/artifact", params={"path": path})

    async def show(self, path, files=None):
        self.write(files or {})
        return ok(await self.ask(path))

    async def load(self, url, path=None, **headers):
        """With no cookie. `path` takes the place of the artifact's own."""
        url = url if path is None else "/".join([*url.split("/")[:3], path])
        return await self.stranger.get(f"http://localhost{url}", headers=headers)


@pytest.fixture
async def desk(team, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setattr("workyard.surfaces.passes.PERIOD_SECONDS", 10**12)  # as each ends, all URLs change
    [agent] = ok(await team.owner.get(f"/projects/{team.project}/agents"))
    (folder := tmp_path / "folder").mkdir()
    return Desk(
        team, ok(await team.owner.post(f"/agents/{agent['id']}/workspaces", json={"folder": str(folder)}))
    )
