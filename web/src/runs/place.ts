/** What the URL says of the Runs page: the history's filters, and the sheet's tab. */

import { linkOptions, useSearch } from "@tanstack/react-router";

export const TABS = ["results", "files", "traces"] as const;
export const OUTCOMES = ["done", "failed", "stopped", "budget_spent"] as const;

export type Tab = (typeof TABS)[number];
export type Filters = { search?: string; outcome?: (typeof OUTCOMES)[number]; tag?: string };

/** The router reads `?tag=2026` as a number. */
const words = (value: unknown) => (value === undefined || value === "" ? undefined : String(value));

export const parseFilters = (search: Record<string, unknown>): Filters => ({
  search: words(search.search),
  outcome: OUTCOMES.find((known) => known === search.outcome),
  tag: words(search.tag),
});

export const parseTab = (search: Record<string, unknown>): { tab?: Tab } => ({
  tab: TABS.find((known) => known === search.tab),
});

/** On any other page there are none. */
export const useFilters = () =>
  parseFilters(useSearch({ from: "/signed-in/shell/runs", shouldThrow: false }) ?? {});

export const linkToRun = (run: string, search: Filters & { tab?: Tab } = {}) =>
  linkOptions({ to: "/runs/$run", params: { run }, search });

/** Makes links to a run's sheet that leave the history behind it as it is. */
export function useLinkToRun() {
  const filters = useFilters();
  return (run: string, tab?: Tab) => linkToRun(run, { ...filters, tab });
}
