import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { AccountPage } from "@/account/AccountPage";
import { refresh } from "@/api/cache";
import { api, unwrap } from "@/api/client";
import type { ComputerDetails, PairingPreview } from "@/api/schema";
import { Terms } from "@/chat/Terms";
import { useSession } from "@/shell/session";
import { Button, buttonClass } from "@/ui/Button";
import { DialogActions } from "@/ui/Dialog";
import { moment } from "@/ui/dates";
import { Field, Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { Command } from "./Command";
import { Folders } from "./Folders";
import { Presence } from "./Presence";
import { COMPUTERS_PAGE, computersQuery } from "./queries";

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

const BACK = (
  <Link {...COMPUTERS_PAGE} className="link">
    All computers
  </Link>
);

/** The code is typed and never taken from the address, since anyone can send a link. */
export function Pair() {
  const [asking, setAsking] = useState<Asking>();
  const [outcome, setOutcome] = useState<ComputerDetails | "declined">();
  if (outcome === "declined") {
    return <AccountPage title="Nothing was paired" lead="That code no longer works." footer={BACK} />;
  }
  if (outcome) return <Paired computer={outcome} />;
  if (asking) return <Confirming {...asking} onDone={setOutcome} onBack={() => setAsking(undefined)} />;
  return <Typing onFound={setAsking} />;
}

type Asking = { code: string; preview: PairingPreview };

function Typing({ onFound }: { onFound: (asking: Asking) => void }) {
  const [code, setCode] = useState("");
  const look = useMutation({
    meta: { inline: true },
    mutationFn: (code: string) => unwrap(api.POST("/api/v1/pairings/preview", { body: { code } })),
    onSuccess: (preview, code) => onFound({ code, preview }),
  });
  return (
    <AccountPage
      wide
      title="Pair a computer"
      lead="Your runs can then work in its folders, in its own sandbox. It dials this server, and opens no port."
      footer={BACK}
    >
      <Form onSubmit={() => look.mutate(code)} className="space-y-4">
        <div className="space-y-1.5">
          <p className="font-medium">On that computer, with Workyard installed, run</p>
          <Command>{`workyard pair ${location.origin}`}</Command>
          {LOOPBACK.includes(location.hostname) && (
            <p className="text-muted text-xs">
              That address works only on this machine. On another, put the server’s public address in its
              place.
            </p>
          )}
        </div>
        <Field label="Then type the code that it shows" error={look.error?.message}>
          <Input
            required
            autoFocus
            autoComplete="off"
            autoCapitalize="characters"
            spellCheck={false}
            maxLength={40}
            placeholder="XXXX-XXXX"
            value={code}
            onChange={({ target }) => setCode(target.value)}
            className="h-10! text-center font-mono text-lg! uppercase tracking-widest"
          />
        </Field>
        <Button type="submit" variant="primary" size="lg" busy={look.isPending} className="w-full">
          Continue
        </Button>
      </Form>
    </AccountPage>
  );
}

type ConfirmingProps = Asking & {
  onDone: (outcome: ComputerDetails | "declined") => void;
  onBack: () => void;
};

function Confirming({ code, preview, onDone, onBack }: ConfirmingProps) {
  const { person } = useSession().me;
  const [name, setName] = useState(preview.name);
  const answer = useMutation({
    meta: { inline: true },
    async mutationFn(confirmed: boolean) {
      if (confirmed) return unwrap(api.POST("/api/v1/pairings/confirm", { body: { code, name } }));
      await api.POST("/api/v1/pairings/decline", { body: { code } });
      return "declined" as const;
    },
    onSuccess: (outcome) => refresh("computers").then(() => onDone(outcome)),
  });
  const terms = Object.entries({
    "Says it is": [preview.name, preview.system].filter(Boolean).join(", "),
    "Says it runs as": preview.account,
    "Asked from": preview.address,
    "Asked at": moment(preview.asked_at),
  }).flatMap(([name, value]) => (value ? { name, value } : []));
  const again = (
    <button type="button" onClick={onBack} className="link">
      Type another code
    </button>
  );
  return (
    <AccountPage
      wide
      title="Is this your computer?"
      lead={`It will belong to ${person.name}.`}
      footer={again}
    >
      <Form onSubmit={() => answer.mutate(true)} className="space-y-4">
        <Terms terms={terms} />
        <Notice tone="warning">
          Go on only if you read this code off your own computer. If someone sent it to you, decline: they
          would get the tasks and attachments of what you run there.
        </Notice>
        <Field label="Name" hint="The project sees it beside your runs.">
          <Input required maxLength={80} value={name} onChange={({ target }) => setName(target.value)} />
        </Field>
        <Notice>{answer.error?.message}</Notice>
        <DialogActions>
          <Button busy={answer.isPending && !answer.variables} onClick={() => answer.mutate(false)}>
            Decline
          </Button>
          <Button type="submit" variant="primary" busy={answer.isPending && answer.variables}>
            Pair this computer
          </Button>
        </DialogActions>
      </Form>
    </AccountPage>
  );
}

function Paired({ computer }: { computer: ComputerDetails }) {
  const { name, online, report } =
    useQuery(computersQuery).data?.find(({ id }) => id === computer.id) ?? computer;
  return (
    <AccountPage
      wide
      title={`${name} is paired`}
      lead="Only you can work on it, and only in the folders that you allow there."
      footer={BACK}
    >
      <div className="space-y-4">
        <p role="status" className="flex items-center gap-2">
          <Presence online={online} />
          {online ? "Leave the command running there." : "Waiting for it to connect."}
        </p>
        <Folders report={report} />
        <Link to="/runs" className={`${buttonClass({ variant: "primary", size: "lg" })} w-full`}>
          Go to Runs
        </Link>
      </div>
    </AccountPage>
  );
}
