import type { AgentPackage, PackageContributions } from "@/api/schema";
import { counted } from "@/chat/words";

export type Trust = AgentPackage["trust"];

export const TRUST: Record<Trust, { label: string; meaning: string }> = {
  built_in: { label: "Built-in", meaning: "Part of Workyard." },
  installed: {
    label: "Installed",
    meaning: "Added by the operator. Their commands run on the server, with no sandbox.",
  },
  project: { label: "Project", meaning: "Added to this project. Their commands run only in the sandbox." },
};

/** The most trusted first, and only the levels that have any. */
export function byTrust<T extends { trust: Trust }>(packages: T[]) {
  return (Object.keys(TRUST) as Trust[])
    .map((trust) => ({ trust, packages: packages.filter((each) => each.trust === trust) }))
    .filter(({ packages }) => packages.length > 0);
}

/** Such as "3 tools · 1 skill · rules". */
export function tally({ tools, skills, personas, documents, widgets, cards, rules }: PackageContributions) {
  const kinds = {
    tool: tools,
    skill: skills,
    persona: personas,
    document: documents,
    widget: widgets,
    card: cards,
  };
  const counts = Object.entries(kinds).map(([noun, { length }]) => length > 0 && counted(length, noun));
  return [...counts, rules && "rules"].filter(Boolean).join(" · ");
}
