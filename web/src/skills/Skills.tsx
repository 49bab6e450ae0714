import type { Capabilities } from "@/api/schema";

export function Skills(_: { capabilities: Capabilities }) {
  return null;
}
