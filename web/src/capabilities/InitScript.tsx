import type { Agent } from "@/api/schema";

export function InitScript(_: { agent: Agent }) {
  return null;
}
