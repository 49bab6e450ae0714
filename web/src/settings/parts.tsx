/** What every page of Settings is made of. */

import type { UseQueryResult } from "@tanstack/react-query";
import { Check, Copy, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, IconButton } from "@/ui/Button";
import { Confirm, DialogActions } from "@/ui/Dialog";
import { Field, Textarea } from "@/ui/Field";
import { Loaded } from "@/ui/States";

type SectionProps = { title: string; description?: ReactNode; action?: ReactNode; children: ReactNode };

export function Section({ title, description, action, children }: SectionProps) {
  return (
    <section aria-label={title} className="space-y-3">
      <div className="grid grid-cols-[1fr_auto] items-center gap-x-4 gap-y-1">
        <h2 className="font-semibold text-lg">{title}</h2>
        <div className="min-h-8">{action}</div>
        {description && <p className="col-span-2 text-muted wrap-anywhere">{description}</p>}
      </div>
      <div className="flex flex-col rounded-lg border">{children}</div>
    </section>
  );
}

type RowsProps<T> = { query: UseQueryResult<T[]>; empty?: ReactNode; row: (item: T) => ReactNode };

export function Rows<T>({ query, empty, row }: RowsProps<T>) {
  return (
    <Loaded query={query} empty={empty}>
      {(items) => <ul className="divide-y">{items.map(row)}</ul>}
    </Loaded>
  );
}

type RowProps = {
  face?: ReactNode;
  title: ReactNode;
  facts: (string | null | false)[];
  children?: ReactNode;
};

export function Row({ face, title, facts, children }: RowProps) {
  return (
    <li className="flex items-center gap-3 px-3 py-2.5">
      {face}
      <div className="min-w-0 flex-1 wrap-anywhere">
        <p className="font-medium">{title}</p>
        <p className="text-muted text-xs">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      <div className="flex shrink-0 items-center gap-1">{children}</div>
    </li>
  );
}

type RemoveProps = {
  /** Such as "Revoke". */
  verb: string;
  name: string;
  onConfirm: () => Promise<unknown>;
  /** What will follow from it. */
  children: ReactNode;
};

export function Remove({ verb, name, onConfirm, children }: RemoveProps) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <IconButton icon={Trash2} label={`${verb} ${name}`} onClick={() => setAsking(true)} />
      {asking && (
        <Confirm
          title={`${verb} ${name}?`}
          action={verb}
          onConfirm={onConfirm}
          onClose={() => setAsking(false)}
        >
          {children}
        </Confirm>
      )}
    </>
  );
}

type ShownOnceProps = { label: string; secret: string; rows?: number; onDone: () => void };

/** The end of a dialog that has made a secret, which the server cannot show again. */
export function ShownOnce({ label, secret, rows = 3, onDone }: ShownOnceProps) {
  const [copied, setCopied] = useState(false);
  return (
    <>
      <Field label={label} hint="Copy it now. It will not be shown again.">
        <Textarea
          rows={rows}
          readOnly
          autoFocus
          value={secret}
          onFocus={({ target }) => target.select()}
          className="resize-none break-all font-mono"
        />
      </Field>
      <DialogActions>
        {/* A page has no clipboard over plain HTTP, except on localhost. */}
        {isSecureContext && (
          <Button
            icon={copied ? Check : Copy}
            onClick={() => navigator.clipboard.writeText(secret).then(() => setCopied(true))}
          >
            {copied ? "Copied" : "Copy"}
          </Button>
        )}
        <Button variant="primary" onClick={onDone}>
          Done
        </Button>
      </DialogActions>
    </>
  );
}
