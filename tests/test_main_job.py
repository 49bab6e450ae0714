"""The main job on a real library: find a bug, fix it, prove it, and take it all back."""

import hashlib
import io
import os
import sys
import tarfile
import urllib.request

import pytest

from tests.support.folders import contents_of
from tests.support.scripted import call, say

# inflection, by Janne Vanhala, under the MIT licence.
SDIST = (
    "https://files.pythonhosted.org/packages/e1/7e/691d061b7329bc8d54edbf0ec22fbfb2afe61facb681f9aaa9bff7a27d04"
    "/inflection-0.5.1.tar.gz"
)
SHA256 = "1a29730d366e996aaacffb2f1f1cb9593dc38e2ddd30c91250c6dde09ea9b417"
RIGHT, WRONG = "if number % 100 in (11, 12, 13):", "if number % 100 in (11, 12):"


@pytest.fixture
def library(yard):
    try:
        with urllib.request.urlopen(SDIST, timeout=120) as response:
            archive = response.read()
    except OSError as error:
        pytest.skip(f"PyPI cannot be reached: {error}")
    assert hashlib.sha256(archive).hexdigest() == SHA256
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extraction_filter = getattr(tarfile, "data_filter", None)
        tar.extractall(yard.root)
    return yard.root / "inflection-0.5.1"


def test_an_agent_fixes_a_real_library_and_undo_restores_it_byte_for_byte(yard, library):
    source = library / "inflection/__init__.py"
    original = source.read_text()
    source.write_text(original.replace(RIGHT, WRONG))
    broken = contents_of(library)

    def read_the_match(request):
        path, line, _ = request.results[-1].split(":", 2)
        return call("fs_read", path=path, offset=int(line), limit=40)

    yard.env["PATH"] = f"{sys.prefix}/bin:{os.environ['PATH']}"
    tests = call("shell", command="pytest -q")
    script = [
        call("fs_grep", pattern=r"def ordinal\("),
        read_the_match,
        tests,
        call("fs_edit", path="inflection/__init__.py", old=WRONG, new=RIGHT),
        tests,
        say("13 now takes `th`."),
    ]
    done = yard.run("-C", library, script=script, prompt="The tests fail. Fix the library.")

    _, read, failing, _, passing = yard.model.requests[-1].results
    evidence = done.ending["evidence"]
    assert (done.code, done.of("sandbox_reported")[0]["enforcement"]["backend"] != "none") == (0, True)
    assert WRONG in read
    assert "FAILED test_inflection.py::test_ordinal" in failing
    assert (" passed" in passing, "failed" in passing) == (True, False)
    assert source.read_text() == original
    assert [command["exit_code"] for command in evidence["commands"]] == [1, 0]
    assert [(f["path"], f["lines_added"], f["lines_removed"]) for f in evidence["changes"]["files"]] == [
        ("inflection/__init__.py", 1, 1)
    ]

    assert yard("undo", done.conversation, "--yes").code == 0
    assert contents_of(library) == broken
