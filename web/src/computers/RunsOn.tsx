import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ComputerDetails, EngineDetails } from "@/api/schema";
import { standingOf } from "@/engines/queries";
import { Field } from "@/ui/Field";
import { Select } from "@/ui/Select";
import { computersQuery, SERVER } from "./queries";

type RunsOnProps = {
  /** With none, whichever of the shared ones takes it. */
  value?: string;
  onChange: (computer?: string) => void;
  engine?: EngineDetails;
  /** The name of the one that it cannot leave. */
  fixed?: string;
};

export function RunsOn({ value, onChange, engine, fixed }: RunsOnProps) {
  const usable = useQuery(computersQuery).data?.filter(({ can }) => can.includes("use")) ?? [];
  const options = usable.map((computer) => optionOf(computer, engine));
  if (usable.some(({ kind }) => kind === "worker") && !engine) {
    options.unshift({ value: "", label: "Any shared computer", disabled: false });
  }
  const shown = value ?? (options[0]?.value === "" ? "" : SERVER);
  const there = engine && standingOf(engine, shown);
  const pair = (
    <Link to="/pair" target="_blank" className="link text-xs">
      Pair a computer
    </Link>
  );
  return (
    <Field
      label="Runs on"
      aside={!fixed && pair}
      hint={!fixed && there?.state === "ready" && `${engine?.title} is ready there.`}
    >
      <Select
        value={shown}
        onChange={(picked) => onChange(picked || undefined)}
        disabled={Boolean(fixed)}
        options={fixed ? [{ value: shown, label: fixed }] : options}
      />
    </Field>
  );
}

function optionOf({ id, name, online }: ComputerDetails, engine?: EngineDetails) {
  const state = engine && standingOf(engine, id)?.state;
  const unready = engine && state !== "ready";
  const lack = unready && (state === "signed_out" ? `${engine.title} is signed out` : `no ${engine.title}`);
  const notes = [!online && "offline", lack].filter(Boolean).join(", ");
  return { value: id, label: notes ? `${name} (${notes})` : name, disabled: Boolean(unready) };
}
