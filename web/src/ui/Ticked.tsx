/** It leaves room for a full stop, which would otherwise get a line to itself. */
const CODE = "inline-block max-w-[96%] select-all rounded bg-hover px-1 text-ink text-xs";

/** The server's words, in which commands stand between backticks. */
export function Ticked({ text }: { text: string }) {
  return text.split(/`([^`\n]+)`/).map((part, index) =>
    index % 2 ? (
      // biome-ignore lint/suspicious/noArrayIndexKey: they have only their order
      <code key={index} className={CODE}>
        {part}
      </code>
    ) : (
      part
    ),
  );
}
