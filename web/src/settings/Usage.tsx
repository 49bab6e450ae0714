import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChartColumn } from "lucide-react";
import { useState } from "react";
import { api, unwrap } from "@/api/client";
import type { UsageLine, UsageReport, UsageTotal } from "@/api/schema";
import { inTokens } from "@/setup/figures";
import { useSession } from "@/shell/session";
import { Field, Input } from "@/ui/Field";
import { Select } from "@/ui/Select";
import { Empty, Loaded } from "@/ui/States";
import { Tabs } from "@/ui/Tabs";
import { dollars } from "./dollars";
import { Section } from "./parts";
import { PERIOD_NAMES, type Period, periodOf } from "./periods";

const WAYS = [
  { value: "days", label: "Day" },
  { value: "people", label: "Person" },
  { value: "agents", label: "Agent" },
  { value: "models", label: "Model" },
] as const;

type Way = (typeof WAYS)[number]["value"];

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });

export function Usage() {
  const project = useSession().project.id;
  const [period, setPeriod] = useState(() => periodOf("This month"));
  const [way, setWay] = useState<Way>("days");
  const query = { since: period.since || undefined, until: period.until || undefined };
  const usage = useQuery({
    // Usage grows with each turn of a chat or a run.
    queryKey: ["conversations", "usage", project, query],
    queryFn: () =>
      unwrap(api.GET("/api/v1/projects/{project}/usage", { params: { path: { project }, query } })),
    staleTime: 0,
    placeholderData: keepPreviousData,
  });
  return (
    <>
      <Section
        title="Usage"
        description="What this project's chats and runs have used, deleted ones included. Days are in UTC."
      >
        <PeriodFields period={period} onChange={setPeriod} />
        <Loaded query={usage}>
          {(report) =>
            report.days.length === 0 ? (
              <Empty icon={ChartColumn} title="Nothing was used in this period" />
            ) : (
              <div aria-busy={usage.isPlaceholderData} className="space-y-4 p-3">
                <Totals total={report.total} />
                <Tabs label="Usage by" tabs={WAYS} value={way} onChange={setWay}>
                  <Lines report={report} way={way} />
                </Tabs>
              </div>
            )
          }
        </Loaded>
      </Section>
      <p className="-mt-5 text-muted text-xs">
        Costs are estimates at list prices, so your provider's bill can differ. Tokens in include cached ones.
      </p>
    </>
  );
}

function PeriodFields({ period, onChange }: { period: Period; onChange: (period: Period) => void }) {
  const named = PERIOD_NAMES.find((name) => {
    const { since, until } = periodOf(name);
    return since === period.since && until === period.until;
  });
  const day = (end: keyof Period) => (
    <Input
      type="date"
      max="9999-12-31"
      value={period[end]}
      onChange={({ target }) => onChange({ ...period, [end]: target.value })}
    />
  );
  return (
    <div className="grid @lg:grid-cols-3 grid-cols-2 gap-3 border-b p-3 @max-lg:*:first:col-span-2">
      <Field label="Period">
        <Select
          value={named ?? ""}
          onChange={(name) => name && onChange(periodOf(name))}
          options={[
            ...PERIOD_NAMES.map((name) => ({ value: name, label: name })),
            ...(named ? [] : [{ value: "" as const, label: "Chosen days" }]),
          ]}
        />
      </Field>
      <Field label="From">{day("since")}</Field>
      <Field label="To">{day("until")}</Field>
    </div>
  );
}

function Totals({ total }: { total: UsageTotal }) {
  const figures = [
    { name: "Tokens in", value: <Tokens count={total.input_tokens} /> },
    { name: "Tokens out", value: <Tokens count={total.output_tokens} /> },
    { name: "Estimated cost", value: <Cost used={total} /> },
  ];
  return (
    <dl className="grid grid-cols-3 gap-3">
      {figures.map(({ name, value }) => (
        <div key={name}>
          <dt className="text-muted text-xs">{name}</dt>
          <dd className="font-semibold text-lg tabular-nums">{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function Lines({ report, way }: { report: UsageReport; way: Way }) {
  const nameOf = ({ name }: UsageLine) => (way === "days" ? DAY.format(new Date(name)) : name);
  return (
    <table className="w-full text-right tabular-nums">
      <thead className="text-muted text-xs">
        <tr className="*:pb-1.5 *:font-normal">
          <th className="text-left">{WAYS.find(({ value }) => value === way)?.label}</th>
          <th className="@lg:w-20 w-14">In</th>
          <th className="@lg:w-20 w-14">Out</th>
          <th className="@lg:w-44 w-22">Cost</th>
        </tr>
      </thead>
      <tbody>
        {report[way].map((line) => (
          <tr key={line.id} className="border-t align-top *:py-2 last:*:pb-0">
            <th scope="row" className="text-left font-medium normal-nums wrap-anywhere">
              <bdi>{nameOf(line)}</bdi>
            </th>
            <td>
              <Tokens count={line.input_tokens} />
            </td>
            <td>
              <Tokens count={line.output_tokens} />
            </td>
            <td>
              <Cost used={line} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Tokens({ count }: { count: number }) {
  return <span title={count.toLocaleString("en")}>{inTokens(count)}</span>;
}

function Cost({ used: { estimated_usd, unpriced_tokens } }: { used: UsageTotal }) {
  if (estimated_usd === null) return <span className="text-muted">Unknown</span>;
  return (
    <>
      {dollars(estimated_usd)}
      {unpriced_tokens > 0 && (
        <span className="block font-normal text-muted text-xs">
          and <Tokens count={unpriced_tokens} /> tokens of unknown price
        </span>
      )}
    </>
  );
}
