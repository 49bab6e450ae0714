import type { ReactNode } from "react";
import { Badge } from "@/ui/Badge";

export const UNSAVED = <Badge tone="warning">Unsaved</Badge>;

type Props = { id?: string; title: string; about?: string; aside?: ReactNode; children: ReactNode };

export function Section({ id, title, about, aside, children }: Props) {
  return (
    <section id={id} aria-label={title} className="space-y-4 py-6">
      <div className="space-y-1">
        <div className="flex items-center justify-between gap-2">
          <h3 className="font-semibold text-base">{title}</h3>
          {aside}
        </div>
        {about && <p className="text-muted">{about}</p>}
      </div>
      {children}
    </section>
  );
}
