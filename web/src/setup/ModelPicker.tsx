import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { ChevronDown, TriangleAlert } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { platformQuery } from "@/api/queries";
import { enginesQuery, engineWords, fixOf } from "@/engines/queries";
import { SignInNote } from "@/engines/SignInNote";
import { buttonClass } from "@/ui/Button";
import { useField } from "@/ui/Field";
import { Popover } from "@/ui/Popover";
import { Skeleton } from "@/ui/Spinner";
import { Ticked } from "@/ui/Ticked";
import {
  bareName,
  checkQuery,
  type ModelChoice,
  modelsQuery,
  modesInWords,
  type Source,
  sameModel,
  type Tier,
} from "./models";

const ModelMenu = lazy(async () => ({ default: (await import("./ModelMenu")).ModelMenu }));

type ModelPickerProps = {
  value: ModelChoice | null;
  onChange: (value: ModelChoice | null) => void;
  /** If given, null may be picked, and these are its words, such as "Platform default". */
  inherit?: string;
  /** If given, null may be picked, and is "Auto": the tier's model, or else the agent's, or else the default. */
  auto?: { tier: Tier; agentModel?: ModelChoice | null };
  /** A small chip for the composer, in place of a full-width control for a Field. */
  compact?: boolean;
  disabled?: boolean;
  /** Offers this provider's models alone. */
  only?: Source;
  /** Where an engine would run. With none, any computer of the person's will do. */
  computer?: string | null;
};

export function ModelPicker(props: ModelPickerProps) {
  const { value, onChange, inherit, auto, compact, disabled, only, computer } = props;
  const [open, setOpen] = useState(false);
  const [side, setSide] = useState<"top" | "bottom">();
  const models = useQuery(modelsQuery).data;
  const tiers = useQuery({ ...platformQuery, enabled: Boolean(auto) }).data?.tiers;
  const resolved = auto && tiers && (tiers[auto.tier] ?? auto.agentModel ?? models?.default);
  const inUse = value ?? resolved;
  const engines = useQuery({ ...enginesQuery, enabled: Boolean(value?.engine || resolved?.engine) }).data;
  const engineOf = (model?: ModelChoice | null) => engines?.find(({ id }) => id === model?.engine);
  const engine = engineOf(inUse);
  const fix = engine && fixOf(engine, computer);
  const checked = useQuery(checkQuery(inUse)).data;
  const check = fix ? { usable: false, remedy: fix } : checked;
  const describe = (model: ModelChoice) => {
    const known = engineOf(model);
    if (known) return engineWords(model, known);
    const listed = models?.options.find(({ choice }) => sameModel(choice, model));
    return [listed?.label ?? bareName(model), ...modesInWords(model)].join(" · ");
  };
  const comesTo = resolved ? `: ${describe(resolved)}` : resolved === null ? ": no model yet" : "";
  const unset = auto ? `Auto (${auto.tier} tier${comesTo})` : inherit;
  const words = value ? describe(value) : (unset ?? "Choose a model");
  const tone = check?.usable ? "text-warning" : "text-danger";
  const trigger = (
    <button
      type="button"
      {...useField()}
      disabled={disabled}
      // The list shrinks to fit wherever it opens, so it would never move to the roomier side by itself.
      onClick={(event) =>
        setSide(event.currentTarget.getBoundingClientRect().y > innerHeight / 2 ? "top" : "bottom")
      }
      aria-label={`Model: ${words}`}
      title={check?.remedy ?? undefined}
      className={
        compact
          ? clsx(buttonClass({ variant: "ghost", size: "sm" }), "min-w-0 max-w-64 shrink!")
          : "control flex h-8 items-center gap-2 pr-2 text-left"
      }
    >
      {check?.remedy && <TriangleAlert className={tone} />}
      <span className="flex-1 truncate">{words}</span>
      <ChevronDown className={compact ? "-ml-0.5 size-3!" : "text-muted"} />
    </button>
  );
  return (
    <>
      <Popover
        trigger={trigger}
        label="Choose a model"
        side={side}
        open={open}
        onOpenChange={setOpen}
        className={clsx(
          "flex flex-col",
          compact ? "w-104" : "w-(--radix-popper-anchor-width) min-w-[min(24rem,100vw-1rem)]",
        )}
      >
        <Suspense fallback={<Skeleton />}>
          <ModelMenu
            value={value}
            onChange={onChange}
            onDone={() => setOpen(false)}
            unset={unset}
            only={only}
            computer={computer}
            check={compact ? check : undefined}
          />
        </Suspense>
      </Popover>
      {!compact && check?.remedy && (
        <p role="status" className={clsx("text-xs wrap-anywhere", tone)}>
          <Ticked text={check.remedy} />
        </p>
      )}
      {!compact && <SignInNote engine={inUse?.engine} />}
      {!value && auto && resolved === null && (
        <p className="text-muted text-xs">Choose a model, or give the tier one in Settings.</p>
      )}
    </>
  );
}
