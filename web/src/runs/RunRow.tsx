import type { Run } from "@/api/schema";

export function RunRow(_: { run: Run }) {
  return null;
}
