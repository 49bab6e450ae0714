import { TriangleAlert } from "lucide-react";
import type { RunReport } from "@/api/schema";
import { Exact } from "@/chat/cards/Exact";
import { counted } from "@/chat/words";

const LISTED = 12;

export function Flags({ run: { flags, flags_unknown } }: { run: RunReport }) {
  return (
    <>
      {flags.length > 0 && (
        <section aria-label="Flags" className="flex gap-2 rounded-md bg-warning-soft px-3 py-2 text-warning">
          <TriangleAlert className="mt-0.5" />
          <div className="min-w-0 space-y-1 wrap-anywhere">
            <p className="font-medium">
              {counted(flags.length, "changed file")} may run later, outside the sandbox
            </p>
            {flags.slice(0, LISTED).map(({ path, reason }) => (
              <p key={path + reason}>
                <code className="mr-2 text-ink text-xs">
                  <Exact text={path} />
                </code>
                {reason}
              </p>
            ))}
            {flags.length > LISTED && <p>The rest are marked in the Files tab.</p>}
          </div>
        </section>
      )}
      <p className="text-muted text-xs">
        {flags.length > 0
          ? "Only well-known kinds of file are flagged, so"
          : flags_unknown
            ? "The files are out of reach, so none could be flagged, and"
            : "None is of a kind known to run later, such as a Git hook or a CI workflow. Even so,"}{" "}
        no flag is no guarantee.
      </p>
    </>
  );
}
