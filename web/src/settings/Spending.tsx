import { useMutation, useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Pencil } from "lucide-react";
import { type ReactNode, useState } from "react";
import { refresh } from "@/api/cache";
import { api, unwrap } from "@/api/client";
import type { Spending as Report, SpendingLimits, Spent, UsageTotal } from "@/api/schema";
import { useSession } from "@/shell/session";
import { IconButton } from "@/ui/Button";
import { Dialog, DialogFoot } from "@/ui/Dialog";
import { Field, Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { Loaded } from "@/ui/States";
import { dollars } from "./dollars";
import { Section } from "./parts";

const PERIODS = [
  { period: "day", current: "Today", each: "a day" },
  { period: "month", current: "This month", each: "a month" },
] as const;

/** Whose limits these are, and what holds where one is left empty. */
type Holder = { id: string; name: string; own: SpendingLimits; otherwise?: SpendingLimits };

export function Spending() {
  const project = useSession().project.id;
  const spending = useQuery({
    // Spending grows with each turn of a chat or a run.
    queryKey: ["conversations", "spending", project],
    queryFn: () => unwrap(api.GET("/api/v1/projects/{project}/spending", { params: { path: { project } } })),
    staleTime: 0,
  });
  return (
    <>
      <Section
        title="Spending"
        description="At a limit, chats and runs end before their next step, and queued runs wait. Days and months are in UTC."
      >
        <Loaded query={spending}>{(report) => <Accounts report={report} />}</Loaded>
      </Section>
      <p className="-mt-5 text-muted text-xs">
        Costs are estimates at list prices. A step that is under way can overshoot a limit, and what has no
        known price counts toward none.
      </p>
    </>
  );
}

function Accounts({ report: { project, people, reached } }: { report: Report }) {
  const [editing, setEditing] = useState<Holder>();
  const edit = (holder: Holder) => (
    <IconButton
      icon={Pencil}
      label={`Change the limits for ${holder.name}`}
      onClick={() => setEditing(holder)}
    />
  );
  return (
    <>
      <Notice tone="warning" className="mx-3 mt-3">
        {reached}
      </Notice>
      <ul className="@container divide-y">
        {project && (
          <>
            <Account title="The whole project" note="Everyone together" {...project}>
              {edit({ id: "project", name: "the whole project", own: project.limits })}
            </Account>
            <Account title="Each member" note="Unless they have their own" limits={project.each_member}>
              {edit({ id: "members", name: "each member", own: project.each_member })}
            </Account>
          </>
        )}
        {people.map(({ person, spent, limits, own_limits: own }) => (
          <Account
            key={person.id}
            title={person.name}
            note={(own.day ?? own.month) === null ? person.email : "Has their own limit"}
            spent={spent}
            limits={limits}
          >
            {project && edit({ id: person.id, name: person.name, own, otherwise: project.each_member })}
          </Account>
        ))}
      </ul>
      {editing && <LimitsDialog holder={editing} onClose={() => setEditing(undefined)} />}
    </>
  );
}

type AccountProps = {
  title: string;
  note: string | null;
  spent?: Spent;
  limits: SpendingLimits;
  children: ReactNode;
};

function Account({ title, note, spent, limits, children }: AccountProps) {
  return (
    <li aria-label={title} className="flex flex-wrap items-center gap-x-3 gap-y-2 px-3 py-2.5">
      <div className="min-w-0 flex-1 wrap-anywhere">
        <p className="font-medium">{title}</p>
        <p className="text-muted text-xs">{note}</p>
      </div>
      <dl className="@xl:order-none order-last grid @xl:w-80 w-full grid-cols-2 gap-4 tabular-nums">
        {PERIODS.map(({ period, current, each }) => (
          <div key={period}>
            <dt className="text-muted text-xs">{spent ? current : `Limit ${each}`}</dt>
            <dd>
              <Amount spent={spent?.[period]} limit={limits[period]} />
            </dd>
          </div>
        ))}
      </dl>
      {children}
    </li>
  );
}

function Amount({ spent, limit }: { spent?: UsageTotal; limit: number | null }) {
  if (spent === undefined) return limit === null ? <span className="text-muted">None</span> : dollars(limit);
  const usd = spent.estimated_usd ?? 0;
  const known = spent.estimated_usd !== null;
  const words = known ? dollars(usd) + (spent.unpriced_tokens > 0 ? " + unknown" : "") : "Unknown";
  if (limit === null) return words;
  const reached = usd >= limit;
  return (
    <>
      <span className={clsx(reached && "font-medium text-warning")}>{words}</span>
      <span className="text-muted"> of {dollars(limit)}</span>
      <div aria-hidden className="mt-1 h-1 overflow-hidden rounded-full bg-selected">
        <div
          className={clsx("h-full", reached ? "bg-warning" : "bg-accent")}
          style={{ width: `${reached ? 100 : (100 * usd) / limit}%` }}
        />
      </div>
    </>
  );
}

function LimitsDialog({ holder, onClose }: { holder: Holder; onClose: () => void }) {
  const project = useSession().project.id;
  const [typed, setTyped] = useState({ day: `${holder.own.day ?? ""}`, month: `${holder.own.month ?? ""}` });
  const amount = (text: string) => (text ? Number(text) : null);
  const save = useMutation({
    meta: { inline: true },
    mutationFn: () =>
      api.PUT("/api/v1/projects/{project}/spending-limits/{holder}", {
        params: { path: { project, holder: holder.id } },
        body: { day: amount(typed.day), month: amount(typed.month) },
      }),
    onSuccess: () => refresh("conversations").then(onClose),
  });
  return (
    <Dialog title={`Limits for ${holder.name}`} onClose={onClose}>
      <Form onSubmit={save.mutate} className="space-y-4">
        <div className="grid grid-cols-2 gap-3">
          {PERIODS.map(({ period, each }) => {
            const otherwise = holder.otherwise?.[period] ?? null;
            return (
              <Field key={period} label={`Dollars ${each}`}>
                <Input
                  type="number"
                  min={0}
                  step={0.01}
                  placeholder={otherwise === null ? "No limit" : `${otherwise}, as for each member`}
                  value={typed[period]}
                  onChange={({ target }) => setTyped({ ...typed, [period]: target.value })}
                />
              </Field>
            );
          })}
        </div>
        <DialogFoot error={save.error} busy={save.isPending} onCancel={onClose}>
          Save
        </DialogFoot>
      </Form>
    </Dialog>
  );
}
