import type { RunReport } from "@/api/schema";

export function Review(_: { run: RunReport }) {
  return null;
}
