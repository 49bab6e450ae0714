import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import { ChevronDown, Plug } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { buttonClass } from "@/ui/Button";
import { useField } from "@/ui/Field";
import { Popover } from "@/ui/Popover";
import { Skeleton } from "@/ui/Spinner";
import { Empty, Loaded } from "@/ui/States";
import {
  bareName,
  type ModelChoice,
  modelKey,
  modelsQuery,
  providersQuery,
  type Source,
  sourceOf,
  type Tier,
} from "./models";

const ModelList = lazy(async () => ({ default: (await import("./ModelList")).ModelList }));

type ModelPickerProps = {
  value: ModelChoice | null;
  onChange: (value: ModelChoice | null) => void;
  /** If given, null may be picked, and these are its words, such as "Platform default". */
  inherit?: string;
  /** If given, null may be picked, and is "Auto": this tier's model. */
  auto?: { tier: Tier };
  /** A small chip for the composer, in place of a full-width control for a Field. */
  compact?: boolean;
  disabled?: boolean;
  /** Offers this provider's models alone. */
  only?: Source;
};

export function ModelPicker({ value, onChange, auto, compact, disabled, only, ...props }: ModelPickerProps) {
  const inherit = auto ? `Auto · ${auto.tier} tier` : props.inherit;
  const [open, setOpen] = useState(false);
  const models = useQuery(modelsQuery);
  const providers = useQuery({ ...providersQuery, enabled: open }).data ?? [];
  const listed = value && models.data?.options.find(({ choice }) => modelKey(choice) === modelKey(value));
  const words = listed?.label ?? (value && bareName(value)) ?? inherit ?? "Choose a model";
  const trigger = (
    <button
      type="button"
      {...useField()}
      disabled={disabled}
      aria-label={`Model: ${words}`}
      className={
        compact
          ? clsx(buttonClass({ variant: "ghost", size: "sm" }), "min-w-0 max-w-48 shrink!")
          : "control flex h-8 items-center gap-2 pr-2 text-left"
      }
    >
      <span className="flex-1 truncate">{words}</span>
      <ChevronDown className={compact ? "-ml-0.5 size-3!" : "text-muted"} />
    </button>
  );
  const pick = (choice: ModelChoice | null) => {
    setOpen(false);
    onChange(choice);
  };
  return (
    <Popover
      trigger={trigger}
      label="Choose a model"
      open={open}
      onOpenChange={setOpen}
      className={compact ? "w-80" : "w-(--radix-popper-anchor-width) min-w-72"}
    >
      <Loaded query={models}>
        {({ options }) => {
          const sources = only ? [only] : [...providers, ...options.map(sourceOf)];
          if (sources.length === 0 && !(value && inherit)) return <NoModels />;
          const offered = options.filter(({ provider }) => !only || provider === only.label);
          return (
            <Suspense fallback={<Skeleton />}>
              <ModelList options={offered} sources={sources} value={value} onPick={pick} inherit={inherit} />
            </Suspense>
          );
        }}
      </Loaded>
    </Popover>
  );
}

function NoModels() {
  const setUp = (
    <Link to="/setup" className={buttonClass({ variant: "primary" })}>
      Set up a model
    </Link>
  );
  return (
    <Empty icon={Plug} title="No models yet" action={setUp}>
      It takes an API key, or the address of a model server.
    </Empty>
  );
}
