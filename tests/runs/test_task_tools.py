import re
from base64 import b64encode
from pathlib import Path

from tests.runs.test_brief import PNG, write
from tests.support.scripted import call, calls
from workyard.tasks.listing import get_task
from workyard.tasks.writing import TaskChange, update_task

TASK_TOOLS = {"task_page", "view_attachment", "save_attachment"}


async def edit_page(works, task, edit):
    found = await works(get_task, task)
    await works(update_task, task, TaskChange(page=edit(found.page), page_version=found.page_version))


async def page_of(works, task):
    return re.sub(
        r"## \[Result from \w+, [\d: -]+ UTC\]\(/runs/r_\w+\)", "RESULT", (await works(get_task, task)).page
    )


async def test_a_run_replaces_its_own_section_and_never_what_a_person_wrote(works):
    task = await write(works, page="Mine.\n")
    script = [
        *(call("task_page", content="One."), call("ask", question="Next?")),
        *(call("task_page", content="Two."), call("ask", question="Next?")),
        call("task_page", content="Three."),
    ]
    run = await works.until(await works.assign(task=task, script=script), "waiting")
    assert TASK_TOOLS & set(works.model.requests[0].tools) == {"task_page"}
    await edit_page(works, task, lambda page: f"{page}\n\nMy note.")
    await works.answer(run, "answered", "Yes")
    await works.until(run, "waiting")
    assert await page_of(works, task) == "Mine.\n\nRESULT\n\nTwo.\n\nMy note."

    await edit_page(works, task, lambda page: page.replace("Two.", "Two. I think."))
    await works.answer(run, "answered", "Yes")
    await works.until(run, "done")
    kept = "Mine.\n\nRESULT\n\nTwo. I think.\n\nMy note.\n\nRESULT\n\nThree."
    assert await page_of(works, task) == kept

    script = [call("task_page", content=text) for text in ("Four.", "x" * 99_990, " ")]
    await works.finish(task=task, script=script)
    assert await page_of(works, task) == f"{kept}\n\nRESULT\n\nFour."
    _, too_long, empty = works.model.requests[-1].results
    assert "over its limit of 100,000" in too_long
    assert "is empty" in empty


async def test_attachments_are_viewed_by_name(works):
    files = {"long.txt": b"a" * 40_000 + b"caf\xe9", "chart.png": PNG, "paper.pdf": b"%PDF-1.7"}
    views = [{"name": name} for name in (*files, "other.txt")] + [{"name": "long.txt", "offset": 40_000}]
    script = [calls(*(call("view_attachment", **view) for view in views))]
    await works.finish(task=await write(works, files=files), folder=str(works.yard.root), script=script)

    request = works.model.requests[-1]
    assert TASK_TOOLS & set(request.tools) == {"view_attachment", "save_attachment"}
    start, _, pdf, missing, rest = request.results
    assert start.endswith(
        "a\n[Cut at 40,000 of 40,004 characters. Go on with view_attachment, offset=40000.]"
    )
    assert rest.startswith("caf\ufffd\n[Each \ufffd may be a byte that is not UTF-8.")
    assert request.raw.count(b64encode(PNG)) == 2, "in the brief, and in the result"
    assert "Use save_attachment" in pdf
    assert "The task has: long.txt, chart.png, paper.pdf." in missing


async def test_saving_an_attachment_is_an_edit_like_any_other(works):
    content, outside = b"\xef\xbb\xbfa,b\r\n", works.yard.user / "out.csv"
    script = [
        call("save_attachment", name="data.csv", path=path)
        for path in ("input/", "input/data.csv", str(outside))
    ]
    run = await works.assign(task=await write(works, files={"data.csv": content}), mode="ask", script=script)
    asked = (await works.answer(run)).subject.change
    assert (asked.path, asked.change, asked.lines_added) == ("input/data.csv", "added", 1)

    run = await works.until(run, "done")
    assert [file.path for file in run.changed_files] == ["input/data.csv"]
    assert Path(run.folder, "input/data.csv").read_bytes() == content
    assert "already exists" in works.model.requests[-1].results[1]
    assert not outside.exists()
