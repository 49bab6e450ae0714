import { TriangleAlert } from "lucide-react";
import type { Grants } from "@/api/schema";
import { Badge } from "@/ui/Badge";

export const INHERITED: Record<Grants["scope"], string> = {
  instance: "Every tool that is installed, now or later.",
  organization: "Whatever the instance allows.",
  project: "Whatever the organization allows.",
  agent: "Whatever the project allows.",
};

export function GrantsSummary({ grants: { scope, allow, deny, notes } }: { grants: Grants }) {
  return (
    <>
      <dl className="grid grid-cols-[3.5rem_1fr] gap-2">
        <dt className="text-muted">Allows</dt>
        <dd className="flex min-w-0 flex-wrap items-center gap-1.5">
          {allow === null ? (
            <>
              <Badge>{scope === "instance" ? "Everything" : "Inherits"}</Badge> {INHERITED[scope]}
            </>
          ) : allow.length === 0 ? (
            <>
              <Badge tone="danger">Grants nothing</Badge> No tool gets past this {scope}.
            </>
          ) : (
            <>
              Only <Entries entries={allow} />
            </>
          )}
        </dd>
        <dt className="text-muted">Denies</dt>
        <dd className="flex min-w-0 flex-wrap items-center gap-1.5">
          {deny.length > 0 ? <Entries entries={deny} /> : "None"}
        </dd>
      </dl>
      {notes.length > 0 && (
        <ul aria-label="Notes" className="mt-3 space-y-1 text-warning text-xs">
          {notes.map(({ entry, text }) => (
            <li key={entry} className="flex gap-1.5">
              <TriangleAlert />
              <span className="min-w-0 wrap-anywhere">
                <code>{entry}</code>: {text}
              </span>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

function Entries({ entries }: { entries: string[] }) {
  return entries.map((entry) => (
    <code key={entry} className="rounded bg-hover px-1.5 py-0.5 text-xs wrap-anywhere">
      {entry}
    </code>
  ));
}
