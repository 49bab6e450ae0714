import { Link } from "@tanstack/react-router";

const SECTIONS = [
  { to: "/runs", label: "Runs" },
  { to: "/tasks", label: "Tasks" },
] as const;

/** The switch between the two halves of assigned work, for a widget's header. */
export function Sections() {
  return (
    <nav aria-label="Runs and tasks" className="-ml-1.5 flex gap-0.5 rounded-lg bg-hover p-0.5">
      {SECTIONS.map(({ to, label }) => (
        <Link
          key={to}
          to={to}
          activeOptions={{ includeSearch: false }}
          className="flex h-7 items-center rounded-md px-3 font-medium text-muted -outline-offset-2 hover:text-ink aria-[current]:bg-raised aria-[current]:text-ink aria-[current]:shadow-xs"
        >
          {label}
        </Link>
      ))}
    </nav>
  );
}
