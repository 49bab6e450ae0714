import os
import pwd
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path

import pytest

from tests.support.yard import THOROUGH
from workyard.computer import credentials

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
REPOSITORY = Path(__file__).parents[3]


async def test_the_systems_private_files_are_hidden_from_root(machine, monkeypatch):
    public, private = machine.write("etc/hosts"), machine.write("etc/ssh/host_key", mode=0o600)
    monkeypatch.setattr(credentials, "SYSTEM_CONFIGURATION", str(public.parent))
    await machine.open(outside="read")
    assert await machine.output(f"cat {public}") == "canary"
    assert await machine.fails(f"cat {private}")


async def test_root_can_work_in_a_folder_that_another_user_owns(machine):
    file, outside = machine.write("project/file"), machine.write("Documents/file")
    for path in (file, machine.root, outside):
        shutil.chown(path, "nobody")
    await machine.open(outside="read")
    await machine.output("echo more >> file && chmod +x file && mkdir new")
    assert await machine.fails(f"echo more >> {outside}")


def within_anyones_reach(folder, spare):
    if all(each.stat().st_mode & 0o005 == 0o005 for each in (folder, *folder.parents)):
        return folder
    ignored = shutil.ignore_patterns(".*", "node_modules", "*.pyc.*")  # bytecode that is being written
    copy = shutil.copytree(folder, spare / folder.name, ignore=ignored)
    copy.chmod(0o755)
    return copy


def test_all_of_this_holds_for_an_ordinary_user_too():
    nobody = pwd.getpwnam("nobody")
    with tempfile.TemporaryDirectory() as name:
        spare = Path(name)
        shutil.chown(spare, nobody.pw_uid)
        repository = within_anyones_reach(REPOSITORY, spare)
        packages = within_anyones_reach(Path(sysconfig.get_path("purelib")), spare)
        tests = repository / Path(__file__).parent.relative_to(REPOSITORY)
        options = ["-q", "-p", "no:cacheprovider", "--ignore", tests / Path(__file__).name]
        options += [] if THOROUGH else ["-k", "test_backends or test_file_access or test_isolation"]
        result = subprocess.run(
            ["/usr/bin/python3", "-m", "pytest", *options, f"--basetemp={spare}/tmp", tests],
            cwd=spare,
            env={"PATH": os.defpath, "HOME": name, "PYTHONPATH": f"{repository}/src:{packages}", "CI": "1"},
            user=nobody.pw_uid,
            group=nobody.pw_gid,
            extra_groups=[],
            capture_output=True,
            text=True,
        )
    assert result.returncode == 0, result.stdout + result.stderr
