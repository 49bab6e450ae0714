import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useId, useState } from "react";
import type { ComputerDetails, Run } from "@/api/schema";
import { FolderDialog } from "@/chat/start/FolderDialog";
import { when } from "@/chat/words";
import { useSession } from "@/shell/session";
import { Button } from "@/ui/Button";
import { Field, Input } from "@/ui/Field";
import { Select } from "@/ui/Select";
import { earlierOf, type Place } from "./draft";
import { COLUMNS } from "./fields";
import { recentQuery } from "./queries";

type WhereProps = {
  value: Place;
  onChange: (place: Place) => void;
  task?: string;
  /** The task's. */
  repository?: string | null;
  ownComputer: boolean;
  /** The person's own computer, if it runs there. */
  paired?: ComputerDetails;
  /** The field before these. */
  children: ReactNode;
};

export function Where({ value, onChange, task, repository, ownComputer, paired, children }: WhereProps) {
  const project = useSession().project.id;
  const suggestions = useId();
  const [browsing, setBrowsing] = useState(false);
  const [left, setLeft] = useState<Partial<Record<Place["in"], Place>>>({});
  const recent = useQuery(recentQuery(project)).data ?? [];
  const earlier = continuable(recent, earlierOf(value) ?? earlierOf(left.earlier));
  const repositories = [...new Set(recent.flatMap((run) => run.repository ?? []))];
  const allowed = paired?.report?.folders ?? [];
  const places: { label: string; place: Place; absent?: boolean }[] = [
    { label: "A new checkout", place: { in: "checkout", repository: repository ?? "" } },
    {
      label: "An earlier run’s folder",
      place: { in: "earlier", run: earlier.find((run) => run.task === task) ?? earlier[0] },
      absent: earlier.length === 0,
    },
    {
      label: "A folder of my own",
      place: { in: "folder", folder: allowed[0]?.path ?? "" },
      absent: !ownComputer && value.in !== "folder",
    },
    { label: "No folder", place: { in: "none" } },
  ];
  const offered = places.filter(({ absent }) => !absent);
  function move(to: Place["in"]) {
    setLeft({ ...left, [value.in]: value });
    onChange(left[to] ?? places.find(({ place }) => place.in === to)?.place ?? value);
  }
  return (
    <div className={COLUMNS}>
      {children}
      <Field label="Where" hint={!ownComputer && "A folder of your own needs a paired computer."}>
        <Select
          value={value.in}
          onChange={move}
          options={offered.map(({ label, place }) => ({ label, value: place.in }))}
        />
      </Field>
      {value.in === "checkout" && (
        <Field label="Repository" className="sm:col-span-2">
          <Input
            required
            pattern=".*\S.*"
            inputMode="url"
            spellCheck={false}
            list={suggestions}
            placeholder={ownComputer ? "A Git URL, or a path" : "A Git URL"}
            value={value.repository}
            onChange={({ target }) => onChange({ in: "checkout", repository: target.value })}
          />
          <datalist id={suggestions}>
            {repositories.map((known) => (
              <option key={known} value={known} />
            ))}
          </datalist>
        </Field>
      )}
      {value.in === "earlier" && (
        <Field label="Earlier run" className="sm:col-span-2">
          <Select
            value={value.run?.id ?? ""}
            onChange={(id) => onChange({ in: "earlier", run: earlier.find((run) => run.id === id) })}
            options={earlier.map((run) => ({
              value: run.id,
              label: `${run.title} · ${when(run.created_at)}`,
            }))}
          />
        </Field>
      )}
      {value.in === "folder" && (
        <Field label="Folder" className="sm:col-span-2">
          <div className="flex gap-2">
            <Input
              required
              pattern=".*\S.*"
              spellCheck={false}
              list={suggestions}
              value={value.folder}
              onChange={({ target }) => onChange({ in: "folder", folder: target.value })}
            />
            <datalist id={suggestions}>
              {allowed.map(({ path }) => (
                <option key={path} value={path} />
              ))}
            </datalist>
            <Button onClick={() => setBrowsing(true)}>Browse</Button>
          </div>
        </Field>
      )}
      {browsing && (
        <FolderDialog
          paired={paired}
          busy={false}
          error={null}
          onClose={() => setBrowsing(false)}
          onCreate={({ folder }) => {
            onChange({ in: "folder", folder: folder ?? "" });
            setBrowsing(false);
          }}
        />
      )}
    </div>
  );
}

/** The chosen one may be too old to be among the recent. */
function continuable(recent: Run[], chosen?: Run) {
  const runs = recent.filter(({ can }) => can.includes("continue"));
  return chosen && !runs.some(({ id }) => id === chosen.id) ? [chosen, ...runs] : runs;
}
