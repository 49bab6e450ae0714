import { clsx } from "clsx";
import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { TONES, type Tone } from "./Badge";

const ICONS = {
  neutral: Info,
  accent: Info,
  success: CircleCheck,
  warning: TriangleAlert,
  danger: CircleAlert,
};

type NoticeProps = { tone?: Tone; actions?: ReactNode; className?: string; children?: ReactNode };

/** A message in the flow of the page. With no children it is absent: `<Notice>{error?.message}</Notice>`. */
export function Notice({ tone = "danger", actions, className, children }: NoticeProps) {
  if (!children) return null;
  const Icon = ICONS[tone];
  return (
    <div
      role={tone === "danger" ? "alert" : "status"}
      className={clsx("flex flex-wrap items-center gap-2 rounded-md px-3 py-2", TONES[tone], className)}
    >
      <div className="flex min-w-0 flex-1 basis-48 gap-2">
        <Icon className="mt-0.5" />
        <div className="min-w-0 wrap-anywhere">{children}</div>
      </div>
      {actions}
    </div>
  );
}
