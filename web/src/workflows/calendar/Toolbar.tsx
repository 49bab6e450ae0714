import { ChevronLeft, ChevronRight } from "lucide-react";
import { Button, IconButton } from "@/ui/Button";
import { Spinner } from "@/ui/Spinner";
import type { Span } from "../place";
import { localDay, localZone, stepped, titleOf, VIEWS } from "./spans";

type ToolbarProps = { span: Span; date: Date; busy: boolean; onDate: (date?: string) => void };

export function Toolbar({ span, date, busy, onDate }: ToolbarProps) {
  const step = (steps: number) => () => onDate(localDay(stepped(span, date, steps)));
  return (
    <div className="flex h-10 shrink-0 items-center gap-0.5 border-b pr-1.5 pl-3">
      <h3 aria-live="polite" className="mr-1.5 truncate font-semibold text-base">
        {titleOf(span, date)}
      </h3>
      {busy && <Spinner />}
      <span title="Your time zone" className="mr-2 ml-auto @max-lg:invisible @max-lg:w-0 text-muted text-xs">
        {localZone().replaceAll("_", " ")}
      </span>
      <IconButton icon={ChevronLeft} label={`Previous ${VIEWS[span].unit}`} onClick={step(-1)} />
      <Button variant="ghost" size="sm" onClick={() => onDate(undefined)}>
        Today
      </Button>
      <IconButton icon={ChevronRight} label={`Next ${VIEWS[span].unit}`} onClick={step(1)} />
    </div>
  );
}
