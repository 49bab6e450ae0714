from tests.support.scripted import call
from tests.support.works import git, repository


def test_a_chat_pushes_to_its_folders_origin_only_at_a_level_that_allows_it(yard, tmp_path):
    origin = tmp_path / "origin.git"
    git(tmp_path, "clone", "-q", "--bare", repository(tmp_path / "seed", {"a": "a"}), origin)
    git(yard.root, "clone", "-q", origin, ".")
    git(yard.root, "switch", "-qc", "topic")

    assert yard.run(script=[call("git_push")]).outcomes == ["refused"]
    pushed = yard.run("--git", "push", script=[call("git_push")])
    assert [record["did"] for record in pushed.ending["evidence"]["git"]] == ["pushed"]
    assert git(origin, "branch", "--format=%(refname:short)").split() == ["main", "topic"]
