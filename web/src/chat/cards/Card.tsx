import { clsx } from "clsx";
import {
  Ban,
  Check,
  ChevronRight,
  CircleDashed,
  CircleDot,
  CircleHelp,
  CircleMinus,
  CirclePause,
  CircleStop,
  LoaderCircle,
  type LucideIcon,
  X,
} from "lucide-react";
import type { ReactNode } from "react";

const MARKS = {
  running: [LoaderCircle, "Running", "text-muted motion-safe:animate-spin"],
  background: [CircleDot, "Left running", "text-accent"],
  waiting: [CirclePause, "Waiting for an answer", "text-warning"],
  noted: [CircleDashed, "Under way", "text-muted"],
  ok: [Check, "Done", "text-success"],
  assumed: [CircleHelp, "Assumed", "text-warning"],
  error: [X, "Failed", "text-danger"],
  refused: [Ban, "Refused", "text-danger"],
  denied: [Ban, "Denied", "text-muted"],
  skipped: [CircleMinus, "Not run", "text-muted"],
  expired: [CircleMinus, "Expired", "text-muted"],
  stopped: [CircleStop, "Stopped", "text-muted"],
  interrupted: [CircleHelp, "Cut off, outcome unknown", "text-warning"],
} as const;

export type Status = keyof typeof MARKS;

export function Mark({ status }: { status: Status }) {
  const [Icon, label, className] = MARKS[status];
  return (
    <span role="img" aria-label={label} title={label}>
      <Icon className={className} />
    </span>
  );
}

export function Chevron({ open }: { open: boolean }) {
  return <ChevronRight className={clsx("size-3.5! text-muted", open && "rotate-90")} />;
}

type CardProps = {
  /** Its accessible name. */
  label: string;
  icon: LucideIcon;
  title: ReactNode;
  aside?: ReactNode;
  status: Status;
  /** With these, the heading is a button. */
  open?: boolean;
  onToggle?: () => void;
  children?: ReactNode;
};

export function Card({ label, icon: Icon, title, aside, status, open, onToggle, children }: CardProps) {
  const line = "flex w-full items-start gap-2 px-3 py-2 text-left";
  const heading = (
    <>
      <Icon className="mt-0.5 text-muted" />
      <span className="min-w-0 flex-1">{title}</span>
      <span className="flex h-5 shrink-0 items-center gap-2 text-muted text-xs">
        {aside}
        <Mark status={status} />
        {onToggle && <Chevron open={Boolean(open)} />}
      </span>
    </>
  );
  return (
    <article
      aria-label={label}
      className={clsx(
        "divide-y overflow-hidden rounded-lg border",
        status === "waiting" && "border-warning/60",
      )}
    >
      {onToggle ? (
        <button
          type="button"
          aria-expanded={open}
          onClick={onToggle}
          className={clsx(line, "-outline-offset-2 hover:bg-hover")}
        >
          {heading}
        </button>
      ) : (
        <div className={line}>{heading}</div>
      )}
      {children}
    </article>
  );
}

export function Mono({ className, children }: { className?: string; children: ReactNode }) {
  return (
    <pre className={clsx("whitespace-pre-wrap bg-sunken px-3 py-2 text-xs/5 wrap-anywhere", className)}>
      {children}
    </pre>
  );
}

export function Caption({ className, children }: { className?: string; children: ReactNode }) {
  return <div className={clsx("px-3 py-1.5 text-muted text-xs wrap-anywhere", className)}>{children}</div>;
}

type ToggleProps = { open: boolean; onToggle: () => void; children: ReactNode };

/** The foot of something that is cut short. */
export function ShowMore({ open, onToggle, children }: ToggleProps) {
  return (
    <button
      type="button"
      aria-expanded={open}
      onClick={onToggle}
      className="block w-full px-3 py-1.5 text-left text-muted text-xs -outline-offset-2 hover:bg-hover"
    >
      {open ? "Show less" : children}
    </button>
  );
}

/** A quiet line between cards that opens to say more. */
export function Disclosure({ open, onToggle, children }: ToggleProps) {
  return (
    <button
      type="button"
      aria-expanded={open}
      onClick={onToggle}
      className="flex h-6 min-w-0 max-w-full items-center gap-2 rounded-md text-left text-muted hover:text-ink"
    >
      {children}
      <Chevron open={open} />
    </button>
  );
}
