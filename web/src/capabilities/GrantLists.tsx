import { useState } from "react";
import type { Grants, ToolRow } from "@/api/schema";
import { Button } from "@/ui/Button";
import { Confirm } from "@/ui/Dialog";
import { Notice } from "@/ui/Notice";
import { GrantsDialog } from "./GrantsDialog";
import { GrantsSummary } from "./GrantsSummary";
import { putGrants } from "./queries";

type GrantListsProps = {
  title: string;
  about?: string;
  grants: Grants;
  /** For suggestions. */
  tools: ToolRow[];
  /** What its editor should know before saving. */
  caution?: string;
};

/** One scope's allow and deny lists, with the means to change them. */
export function GrantLists({ title, about, grants, ...editor }: GrantListsProps) {
  const [open, setOpen] = useState<"editor" | "reset">();
  const [saved, setSaved] = useState<Grants>();
  const close = () => setOpen(undefined);
  return (
    <section aria-label={title} className="rounded-lg border">
      <div className="flex min-h-9 flex-wrap items-center gap-x-2 rounded-t-lg border-b bg-sunken py-0.5 pr-1 pl-3">
        <h3 className="font-medium">{title}</h3>
        <span className="text-muted text-xs">{about}</span>
        <div className="ml-auto flex">
          {(grants.allow || grants.deny.length > 0) && (
            <Button variant="ghost" size="sm" onClick={() => setOpen("reset")}>
              {grants.scope === "instance" ? "Reset" : "Reset to inherited"}
            </Button>
          )}
          <Button variant="ghost" size="sm" onClick={() => setOpen("editor")}>
            Edit
          </Button>
        </div>
      </div>
      <div className="p-3">
        <GrantsSummary grants={grants} />
        <Notice tone="warning" className="mt-3">
          {saved?.version === grants.version && saved.warning}
        </Notice>
      </div>
      {open === "editor" && <GrantsDialog grants={grants} {...editor} onSaved={setSaved} onClose={close} />}
      {open === "reset" && <ResetGrants grants={grants} onSaved={setSaved} onClose={close} />}
    </section>
  );
}

type ResetGrantsProps = { grants: Grants; onSaved: (saved: Grants) => void; onClose: () => void };

export function ResetGrants({ grants, onSaved, onClose }: ResetGrantsProps) {
  const [version] = useState(grants.version);
  const reset = () => putGrants(grants.id, { version, deny: [] }).then(onSaved);
  return (
    <Confirm
      title={`Reset the ${grants.scope}’s grants?`}
      action="Reset"
      variant="primary"
      onConfirm={reset}
      onClose={onClose}
    >
      This clears the {grants.scope}’s own allow and deny lists.
    </Confirm>
  );
}
