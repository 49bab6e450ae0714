import type { Run } from "@/api/schema";

export function AssignDialog(_: { task?: string; continues?: Run; onClose: () => void }) {
  return null;
}
