import { useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { membersQuery } from "@/api/queries";
import { useSession } from "@/shell/session";
import { IconButton } from "@/ui/Button";
import { Checkbox, Input } from "@/ui/Field";
import { Select } from "@/ui/Select";
import { PERIODS } from "./periods";

const MAX_SEARCH_CHARS = 200;

const ORIGINS = [
  { value: "", label: "Any origin" },
  { value: "chat", label: "Interactive" },
  { value: "run", label: "Runs" },
  { value: "workflow", label: "Workflows" },
] as const;

export type Filters = {
  search: string;
  period: (typeof PERIODS)[number]["value"];
  origin: (typeof ORIGINS)[number]["value"];
  participant: string;
  everyone: boolean;
};

export const OPENING: Filters = { search: "", period: "week", origin: "", participant: "", everyone: false };

type BarProps = { filters: Filters; onChange: (filters: Filters) => void; onClose: () => void };

export function FilterBar({ filters, onChange, onClose }: BarProps) {
  const { project } = useSession();
  const people = useQuery(membersQuery(project.id)).data?.map(({ person }) => person) ?? [];
  const set = (change: Partial<Filters>) => onChange({ ...filters, ...change });
  return (
    <search className="grid grid-cols-2 items-center gap-2 border-b p-2">
      <div className="col-span-2 flex gap-1">
        <Input
          // On a touch screen, the keyboard would cover the list.
          autoFocus={matchMedia("(pointer: fine)").matches}
          type="search"
          className="[&::-webkit-search-cancel-button]:hidden"
          aria-label="Search titles and messages"
          placeholder="Search titles and messages"
          maxLength={MAX_SEARCH_CHARS}
          value={filters.search}
          onChange={({ target }) => set({ search: target.value })}
          onKeyDown={({ key, nativeEvent }) => key === "Escape" && !nativeEvent.isComposing && onClose()}
        />
        <IconButton icon={X} label="Close history" onClick={onClose} />
      </div>
      <Select
        aria-label="Time"
        options={PERIODS}
        value={filters.period}
        onChange={(period) => set({ period })}
      />
      <Select
        aria-label="Origin"
        options={ORIGINS}
        value={filters.origin}
        onChange={(origin) => set({ origin })}
      />
      {people.length > 1 && (
        <Select
          aria-label="Participant"
          options={[
            { value: "", label: "Anyone" },
            ...people.map(({ id, name }) => ({ value: id, label: name })),
          ]}
          value={filters.participant}
          onChange={(participant) => set({ participant })}
        />
      )}
      {project.can.includes("all_conversations") && (
        <Checkbox
          label="Everyone’s"
          checked={filters.everyone}
          onChange={({ target }) => set({ everyone: target.checked })}
          className="pl-1"
        />
      )}
    </search>
  );
}
