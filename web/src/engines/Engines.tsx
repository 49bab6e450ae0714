/** Settings > Engines. */

import { useMutation, useQuery } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { api, unwrap } from "@/api/client";
import type { EngineDetails, EngineStatus } from "@/api/schema";
import { counted } from "@/chat/words";
import { Section } from "@/settings/parts";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Confirm, Dialog, DialogFoot } from "@/ui/Dialog";
import { Field, Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { Loaded } from "@/ui/States";
import { Ticked } from "@/ui/Ticked";
import { checkEngine, distance, type Offer } from "./offers";
import { enginesQuery } from "./queries";
import { Windows } from "./Windows";

const STATES = {
  ready: ["success", "Ready"],
  signed_out: ["warning", "Signed out"],
  not_installed: ["neutral", "Not installed"],
  unavailable: ["neutral", "Unavailable"],
} as const;

const SIGN_INS: Record<NonNullable<EngineStatus["signed_in"]>, string> = {
  own: "Signed in through Workyard",
  borrowed: "Uses the tool’s own sign-in",
  key: "Uses a key in the environment",
};

export function Engines() {
  const engines = useQuery(enginesQuery);
  const again = (
    <Button icon={RefreshCw} busy={engines.isRefetching} onClick={() => engines.refetch()}>
      Look again
    </Button>
  );
  return (
    <Section
      title="Engines"
      description="Coding agents on your own plan, for a chat, a run or a tier. Each works inside Workyard’s sandbox, where the commands that it runs can read its sign-in."
      action={again}
    >
      <Loaded query={engines}>{(found) => <ByComputer engines={found} />}</Loaded>
    </Section>
  );
}

function ByComputer({ engines }: { engines: EngineDetails[] }) {
  const offers = engines.flatMap((engine) => engine.computers.map((standing) => ({ engine, standing })));
  const groups = Map.groupBy(offers, ({ standing }) => standing.computer);
  return (
    <div className="divide-y overflow-hidden rounded-lg">
      {[...groups].map(([computer, there]) => {
        const name = there[0]?.standing.computer_name;
        return (
          <div key={computer} className="divide-y">
            {groups.size > 1 && <h3 className="bg-sunken px-3 py-1.5 font-medium wrap-anywhere">{name}</h3>}
            <ul aria-label={`Engines on ${name}`} className="divide-y">
              {there
                .toSorted((one, other) => distance(one.standing) - distance(other.standing))
                .map((offer) => (
                  <Standing key={offer.engine.id} {...offer} />
                ))}
            </ul>
          </div>
        );
      })}
    </div>
  );
}

function Standing(offer: Offer) {
  const { engine, standing } = offer;
  const { computer, online, state, fix, signed_in, models } = standing;
  const [dialog, setDialog] = useState<"in" | "out">();
  const close = () => setDialog(undefined);
  const check = useMutation({
    meta: { inline: true },
    mutationFn: () => checkEngine(engine.id, computer).then(() => refresh("engines")),
  });
  const [tone, words] = online ? STATES[state] : (["neutral", "Offline"] as const);
  const facts = [
    signed_in && SIGN_INS[signed_in],
    models?.length && counted(models.length, "model"),
    check.isSuccess && "It started",
  ];
  return (
    <li aria-label={engine.title} className="space-y-1 px-3 py-2.5">
      <div className="flex min-h-7 flex-wrap items-center gap-x-2 gap-y-1">
        <p className="min-w-0 font-medium wrap-anywhere">{engine.title}</p>
        <Badge tone={tone}>{words}</Badge>
        {online && (
          <div className="ml-auto flex gap-1.5">
            {state === "ready" && (
              <Button size="sm" busy={check.isPending} onClick={() => check.mutate()}>
                Test
              </Button>
            )}
            {signed_in === "own" && (
              <Button size="sm" onClick={() => setDialog("out")}>
                Sign out
              </Button>
            )}
            {state === "signed_out" && standing.takes_key && (
              <Button size="sm" onClick={() => setDialog("in")}>
                Use a key
              </Button>
            )}
          </div>
        )}
      </div>
      <p className="text-muted text-xs/5 wrap-anywhere empty:hidden">
        <Ticked text={fix ?? facts.filter(Boolean).join(" · ")} />
      </p>
      <Windows usage={standing.usage} />
      <Notice className="whitespace-pre-wrap">{check.error?.message}</Notice>
      {dialog === "in" && <SignIn {...offer} onClose={close} />}
      {dialog === "out" && (
        <Confirm
          title={`Sign out of ${engine.title}?`}
          action="Sign out"
          onConfirm={() => signOut(engine, computer)}
          onClose={close}
        >
          Workyard forgets your sign-in on “{standing.computer_name}”, and the sessions that the engine has
          saved for you. The sign-in stays valid until you revoke it with the provider.
        </Confirm>
      )}
    </li>
  );
}

async function signOut({ id }: EngineDetails, computer: string) {
  await api.DELETE("/api/v1/engines/{engine}/sign-in", {
    params: { path: { engine: id }, query: { computer } },
  });
  await refresh("engines");
}

function SignIn({ engine, standing, onClose }: Offer & { onClose: () => void }) {
  const [key, setKey] = useState("");
  const request = { params: { path: { engine: engine.id } }, body: { computer: standing.computer, key } };
  const store = useMutation({
    meta: { inline: true },
    mutationFn: () =>
      unwrap(api.PUT("/api/v1/engines/{engine}/sign-in", request)).then(() => refresh("engines")),
    onSuccess: onClose,
  });
  return (
    <Dialog title={`Sign in to ${engine.title}`} description={engine.notice} onClose={onClose}>
      <Form onSubmit={store.mutate} className="space-y-4">
        <Field label="Key or token" hint={`It is kept on “${standing.computer_name}”, for your turns alone.`}>
          <Input
            required
            type="password"
            autoComplete="new-password"
            value={key}
            onChange={({ target }) => setKey(target.value)}
          />
        </Field>
        <DialogFoot error={store.error} busy={store.isPending} onCancel={onClose}>
          Sign in
        </DialogFoot>
      </Form>
    </Dialog>
  );
}
