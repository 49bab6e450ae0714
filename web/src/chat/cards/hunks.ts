export type DiffLine = { sign: "+" | "-" | " " | "gap" | "remark"; number?: number; text: string };

/** The lines of unified hunks. A removed line has its old number, and any other its new one. */
export function diffLines(diff: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let [before, after] = [0, 0];
  for (const line of diff ? diff.replace(/\n$/, "").split("\n") : []) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    const [sign, text] = [line[0], line.slice(1)];
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
      if (lines.length > 0) lines.push({ sign: "gap", text: "" });
    } else if (sign === "-") lines.push({ sign, number: before++, text });
    else if (sign === "+") lines.push({ sign, number: after++, text });
    else if (sign === " ") {
      lines.push({ sign, number: after++, text });
      before++;
    } else lines.push({ sign: "remark", text: line.replace(/^\\ /, "") });
  }
  // Windows line ends are worth showing only where some lines have them and some do not.
  const windows = lines.every(({ number, text }) => number === undefined || text.endsWith("\r"));
  return windows ? lines.map((line) => ({ ...line, text: line.text.replace(/\r$/, "") })) : lines;
}
