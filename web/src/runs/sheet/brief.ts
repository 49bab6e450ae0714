/** The blocks that src/workyard/runs/briefing writes. None can hold another's tag, so they split safely. */
const BLOCK =
  /^<(workyard|task_(?:page|links|skills|context|attachments?)|run_instructions|webhook_body)(?: name="(.*)")?>\n([\s\S]*?)\n<\/\1>$/gm;

const THEIR_WORDS = ["task_page", "run_instructions"];
const LABELS: Record<string, string> = {
  task_links: "The task’s links",
  task_skills: "Skills that were not loaded",
  task_context: "Related tasks and earlier runs",
  task_attachments: "Attachments",
  task_attachment: "The text of",
  webhook_body: "What the webhook was sent",
  workyard: "The date, and notes from Workyard",
};
const ESCAPED: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', "#x27": "'" };

/** What people wrote for the run, and each part that Workyard added. */
export function partsOf(brief: string) {
  const added: { label: string; text: string }[] = [];
  const words = brief.replace(BLOCK, (_, tag: string, name: string | undefined, text: string) => {
    if (THEIR_WORDS.includes(tag)) return text;
    const named = name?.replace(/&([#\w]+);/g, (whole, entity) => ESCAPED[entity] ?? whole);
    const label = LABELS[tag] as string;
    added.push({
      label: !named ? label : tag === "webhook_body" ? `${label} (${named})` : `${label} ${named}`,
      text,
    });
    return "";
  });
  return { words: words.replace(/\n{3,}/g, "\n\n").trim(), added };
}
