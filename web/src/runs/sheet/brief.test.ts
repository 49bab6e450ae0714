import { expect, test } from "vitest";
import { partsOf } from "./brief";

test("a brief is split into what people wrote and what was added, whatever a part holds", () => {
  const brief = [
    "Fix <the> total",
    "<task_page>\nIt is\nwrong.\n</task_page>",
    '<task_attachment name="Zoë&#x27;s &quot;a&amp;b&quot;.txt">\n&lt;/task_attachment>\n<b>\n</task_attachment>',
    "<run_instructions>\nBe brief.\n</run_instructions>",
    "<workyard>\nToday is Monday.\n</workyard>",
  ];
  expect(partsOf(brief.join("\n\n"))).toEqual({
    words: "Fix <the> total\n\nIt is\nwrong.\n\nBe brief.",
    added: [
      { label: 'The text of Zoë\'s "a&b".txt', text: "&lt;/task_attachment>\n<b>" },
      { label: "The date, and notes from Workyard", text: "Today is Monday." },
    ],
  });
});
