import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import type { AgentUsage, UsageTotal, WindowReading } from "@/api/schema";
import { dollars } from "@/settings/dollars";
import { inTokens } from "@/setup/figures";
import { Ago } from "@/ui/Ago";
import { Button } from "@/ui/Button";
import { moment } from "@/ui/dates";
import { Notice } from "@/ui/Notice";
import { Loaded } from "@/ui/States";
import { lengthOf, usageQuery, windowsQuery } from "./gauges";
import { Section } from "./Section";

export function Usage({ agent }: { agent: string }) {
  const usage = useQuery(usageQuery(agent));
  const windows = useQuery(windowsQuery);
  const stale = [usage, windows].find(({ isRefetchError }) => isRefetchError);
  const retry = () => Promise.all([usage.refetch(), windows.refetch()]);
  return (
    <Section title="Usage" about="Costs are estimates at list prices, so your provider’s bill can differ.">
      {stale && (
        <Notice tone="warning" actions={<Button onClick={retry}>Retry</Button>}>
          This could not be updated. It is the last reading, from{" "}
          <Ago at={new Date(stale.dataUpdatedAt).toISOString()} />.
        </Notice>
      )}
      <Loaded query={usage}>{(read) => <Spending usage={read} />}</Loaded>
      {usage.data && (
        <Loaded query={windows}>{(read) => read.length > 0 && <Windows windows={read} />}</Loaded>
      )}
    </Section>
  );
}

function Spending({ usage: { days, everyone, models, total } }: { usage: AgentUsage }) {
  const caption = `${everyone ? "Everyone’s" : "Your"} use of this agent in the last ${days} days`;
  if (models.length === 0) return <p className="text-muted">{caption}: none.</p>;
  return (
    <table className="w-full text-right tabular-nums">
      <caption className="mb-2 text-left font-medium">{caption}</caption>
      <thead className="text-muted text-xs">
        <tr className="*:pb-1.5 *:font-normal">
          <th className="text-left">Model</th>
          <th className="@lg:w-24 w-16">Tokens in</th>
          <th className="@lg:w-20 w-14">Out</th>
          <th className="@lg:w-24 w-20">Cost</th>
        </tr>
      </thead>
      <tbody>
        {models.map((line) => (
          <Line key={line.id} name={line.name} used={line} />
        ))}
      </tbody>
      {models.length > 1 && (
        <tfoot className="font-medium">
          <Line name="Total" used={total} />
        </tfoot>
      )}
    </table>
  );
}

function Line({ name, used }: { name: string; used: UsageTotal }) {
  const { input_tokens, output_tokens, estimated_usd, unpriced_tokens } = used;
  return (
    <tr className="border-t align-top *:py-2">
      <th scope="row" className="text-left normal-nums wrap-anywhere [font-weight:inherit]">
        <bdi>{name}</bdi>
      </th>
      <td>{inTokens(input_tokens)}</td>
      <td>{inTokens(output_tokens)}</td>
      {estimated_usd === null ? (
        <td className="text-muted">Unknown</td>
      ) : (
        <td>
          {dollars(estimated_usd)}
          {unpriced_tokens > 0 && <span className="block font-normal text-muted text-xs">+ unknown</span>}
        </td>
      )}
    </tr>
  );
}

function Windows({ windows }: { windows: WindowReading[] }) {
  return (
    <div className="space-y-3">
      <div>
        <h4 className="font-medium">Provider limits</h4>
        <p className="text-muted text-xs">
          These are for the keys that you use, and count everyone who shares them.
        </p>
      </div>
      {windows.map((reading) => (
        <Bar key={reading.id} reading={reading} />
      ))}
    </div>
  );
}

function Bar({ reading }: { reading: WindowReading }) {
  const { provider, name, used, resets_at, read_at } = reading;
  const hasReset = resets_at !== null && Date.parse(resets_at) <= Date.now();
  const percent = Math.floor(used * 100 + 1e-6);
  const label = `${name}, ${lengthOf(reading)}`;
  const tone = percent >= 95 ? "bg-danger" : percent >= 80 ? "bg-warning" : "bg-accent";
  return (
    <div className="space-y-1">
      <div className="flex justify-between gap-3">
        <span className="min-w-0 wrap-anywhere">{label}</span>
        <span className="tabular-nums">{percent}%</span>
      </div>
      <meter aria-label={label} value={percent} max={100} className="sr-only" />
      <div className="h-1.5 overflow-hidden rounded-full bg-selected">
        <div
          className={clsx("h-full", hasReset ? "bg-line-strong" : tone)}
          style={{ width: `${percent}%` }}
        />
      </div>
      <p className="text-muted text-xs">
        {provider} · reported <Ago at={read_at} />
        {resets_at && (
          <>
            {" · "}
            <span className="inline-block">
              {hasReset ? "has since reset" : `resets ${moment(resets_at)}`}
            </span>
          </>
        )}
      </p>
    </div>
  );
}
