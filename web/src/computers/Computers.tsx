import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Laptop, Pencil, Plus, Server } from "lucide-react";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { api, unwrap } from "@/api/client";
import type { ComputerDetails } from "@/api/schema";
import { BACKEND_WORDS } from "@/chat/access";
import { Remove, Section } from "@/settings/parts";
import { useSession } from "@/shell/session";
import { buttonClass, IconButton } from "@/ui/Button";
import { Dialog, DialogFoot } from "@/ui/Dialog";
import { moment } from "@/ui/dates";
import { Field, Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { Empty, Loaded } from "@/ui/States";
import { Folders } from "./Folders";
import { Presence } from "./Presence";
import { computersQuery } from "./queries";

export function Computers() {
  const me = useSession().me.person.id;
  const pair = (
    <Link to="/pair" className={buttonClass()}>
      <Plus />
      Pair a computer
    </Link>
  );
  return (
    <Loaded query={useQuery(computersQuery)}>
      {(all) => {
        const { own, shared, others } = Object.groupBy(all, ({ owner }) =>
          owner ? (owner.id === me ? "own" : "others") : "shared",
        );
        return (
          <>
            <Section
              title="Your computers"
              description="Only you can work on one, or read what a run did there."
              action={pair}
            >
              {own ? (
                <List computers={own} />
              ) : (
                <Empty icon={Laptop} title="No paired computers">
                  Pair your own, and your runs can use its folders, tools and sign-ins.
                </Empty>
              )}
            </Section>
            <Section title="Shared computers" description="Where runs go unless you choose your own.">
              <List computers={shared ?? []} />
            </Section>
            {others && (
              <Section
                title="Other people’s"
                description="You can revoke one, but not use it or look inside."
              >
                <List computers={others} />
              </Section>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

function List({ computers }: { computers: ComputerDetails[] }) {
  return (
    <ul className="divide-y">
      {computers.map((computer) => (
        <ComputerRow key={computer.id} computer={computer} />
      ))}
    </ul>
  );
}

const atComputer = (computer: string) => ({ params: { path: { computer } } });

function ComputerRow({ computer }: { computer: ComputerDetails }) {
  const { id, kind, name, owner, online, seen_at, problem, report, can } = computer;
  const [renaming, setRenaming] = useState(false);
  const own = kind === "paired" && can.includes("use");
  const Icon = kind === "paired" ? Laptop : Server;
  const facts = [
    kind === "worker" && "Worker",
    !own && owner?.name,
    report?.system,
    report && (report.backend === "none" ? "No sandbox" : BACKEND_WORDS[report.backend]),
    !online && (seen_at ? `Last seen ${moment(seen_at)}` : "It has not connected yet"),
  ];
  const revoke = () =>
    api.DELETE("/api/v1/computers/{computer}", atComputer(id)).then(() => refresh("computers"));
  return (
    <li aria-label={name} className="space-y-2 px-3 py-2.5">
      <div className="flex min-h-8 items-center gap-3">
        <Icon className="text-muted" />
        <div className="min-w-0 flex-1 wrap-anywhere">
          <p className="flex items-center gap-2 font-medium">
            {name}
            <Presence online={online} />
          </p>
          <p className="text-muted text-xs">{facts.filter(Boolean).join(" · ")}</p>
        </div>
        <div className="flex shrink-0 items-center gap-1">
          {can.includes("rename") && (
            <IconButton icon={Pencil} label={`Rename ${name}`} onClick={() => setRenaming(true)} />
          )}
          {can.includes("revoke") && (
            <Remove verb="Revoke" name={name} onConfirm={revoke}>
              It is cut off at once, and runs that are at work or queued there fail. Its files stay as they
              are, but their diffs can no longer be read here.
            </Remove>
          )}
        </div>
      </div>
      {problem && (
        <Notice tone="warning" className="ml-7">
          {problem}
        </Notice>
      )}
      {own && (
        <div className="pl-7">
          <Folders report={report} />
        </div>
      )}
      {renaming && <Rename computer={computer} onClose={() => setRenaming(false)} />}
    </li>
  );
}

function Rename({ computer, onClose }: { computer: ComputerDetails; onClose: () => void }) {
  const [name, setName] = useState(computer.name);
  const rename = useMutation({
    meta: { inline: true },
    mutationFn: () =>
      unwrap(api.PATCH("/api/v1/computers/{computer}", { ...atComputer(computer.id), body: { name } })),
    onSuccess: () => refresh("computers").then(onClose),
  });
  return (
    <Dialog title={`Rename ${computer.name}`} onClose={onClose}>
      <Form onSubmit={rename.mutate} className="space-y-4">
        <Field label="Name" error={rename.error?.message}>
          <Input required maxLength={80} value={name} onChange={({ target }) => setName(target.value)} />
        </Field>
        <DialogFoot busy={rename.isPending} onCancel={onClose}>
          Save
        </DialogFoot>
      </Form>
    </Dialog>
  );
}
