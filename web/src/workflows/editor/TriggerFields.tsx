import { type ChangeEvent, useId } from "react";
import { Field, Input } from "@/ui/Field";
import { Notice } from "@/ui/Notice";
import { Select } from "@/ui/Select";
import { Tabs } from "@/ui/Tabs";
import { Preview } from "./Preview";
import { cronOf, type Timing, triggerOf, UNITS, WEEKDAYS } from "./timing";

const KINDS = [
  { value: "once", label: "Once" },
  { value: "cron", label: "At set times" },
  { value: "interval", label: "Interval" },
  { value: "webhook", label: "Webhook" },
] as const;

const PRESETS = [
  { value: "daily", label: "Daily" },
  { value: "weekdays", label: "On weekdays" },
  { value: "weekly", label: "Weekly" },
  { value: "monthly", label: "Monthly" },
  { value: "custom", label: "By cron" },
] as const;

const UNIT_OPTIONS = (Object.keys(UNITS) as Timing["unit"][]).map((value) => ({ value, label: value }));
// 1 January 2023 was a Sunday.
const WEEKDAY_OPTIONS = WEEKDAYS.map((value, day) => ({
  value,
  label: new Date(2023, 0, day + 1).toLocaleDateString("en", { weekday: "long" }),
}));
const MONTH_DAYS = [
  ...Array.from({ length: 31 }, (_, day) => ({ value: String(day + 1), label: `Day ${day + 1}` })),
  { value: "L", label: "The last day" },
];
const ZONES = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];

type TriggerFieldsProps = { value: Timing; onChange: (timing: Timing) => void };

export function TriggerFields({ value, onChange }: TriggerFieldsProps) {
  const zones = useId();
  const picked = <K extends keyof Timing>(name: K) => ({
    value: value[name],
    onChange: (next: Timing[K]) => onChange({ ...value, [name]: next }),
  });
  const typed = (name: keyof Timing) => ({
    required: name !== "start",
    value: value[name],
    onChange: ({ target }: ChangeEvent<HTMLInputElement>) => onChange({ ...value, [name]: target.value }),
  });
  const fields = {
    once: (
      <Field label="Date and time">
        <Input type="datetime-local" {...typed("at")} />
      </Field>
    ),
    interval: (
      <>
        <Field label="Every">
          <Input type="number" min={1} {...typed("every")} />
        </Field>
        <Field label="Unit">
          <Select options={UNIT_OPTIONS} {...picked("unit")} />
        </Field>
        <Field label="Counted from" hint="If empty, from now." className="min-w-56!">
          <Input type="datetime-local" {...typed("start")} />
        </Field>
      </>
    ),
    cron: (
      <>
        <Field label="Repeat">
          <Select
            options={PRESETS}
            value={value.preset}
            onChange={(preset) => onChange({ ...value, preset, expression: cronOf(value) })}
          />
        </Field>
        {value.preset === "weekly" && (
          <Field label="On">
            <Select options={WEEKDAY_OPTIONS} {...picked("weekday")} />
          </Field>
        )}
        {value.preset === "monthly" && (
          <Field label="On">
            <Select options={MONTH_DAYS} {...picked("monthDay")} />
          </Field>
        )}
        {value.preset === "custom" ? (
          <Field label="Expression" hint="Minute, hour, day, month, weekday">
            <Input spellCheck={false} autoCapitalize="off" className="font-mono" {...typed("expression")} />
          </Field>
        ) : (
          <Field label="At">
            <Input type="time" {...typed("time")} />
          </Field>
        )}
        <Field label="Time zone">
          <Input
            list={zones}
            spellCheck={false}
            onFocus={({ target }) => target.select()}
            {...typed("zone")}
          />
          <datalist id={zones}>
            {ZONES.map((zone) => (
              <option key={zone} value={zone} />
            ))}
          </datalist>
        </Field>
      </>
    ),
    webhook: (
      <div className="space-y-2">
        <p className="text-muted">
          Each signed request starts a run, and the agent gets its body as quoted data. When you save, you are
          shown the URL and the secret.
        </p>
        <Notice tone="warning">
          Whoever writes the body may still mislead the agent. If that could be a stranger, give its runs no
          folder of yours and few tools.
        </Notice>
      </div>
    ),
  };
  return (
    <Tabs label="Trigger" tabs={KINDS} {...picked("kind")}>
      <div className="flex flex-wrap gap-3 *:flex-1 *:basis-34">{fields[value.kind]}</div>
      {value.kind !== "webhook" && <Preview trigger={triggerOf(value)} />}
    </Tabs>
  );
}
