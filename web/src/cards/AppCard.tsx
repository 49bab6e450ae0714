import { useEffect, useInsertionEffect, useState } from "react";
import type { OpenApp, ToolFinished } from "@/api/schema";
import { Caption } from "@/chat/cards/Card";
import type { CallRow } from "@/chat/timeline/rows";
import { useScene } from "@/chat/timeline/scene";
import { Button } from "@/ui/Button";
import { Notice } from "@/ui/Notice";
import { Spinner } from "@/ui/Spinner";
import { Border } from "./Border";
import { Framed } from "./Framed";
import { AppHost } from "./host";
import { useLooks } from "./looks";
import { Requests } from "./Requests";
import { useLife } from "./useLife";

const FIRST_HEIGHT = 200;

/** So that one which starts anew takes the room that it had. */
const heights = new WeakMap<ToolFinished, number>();

export function AppCard({ row, finished, label }: { row: CallRow; finished: ToolFinished; label: string }) {
  const { id: conversation, can } = useScene().conversation;
  const [host, setHost] = useState<AppHost>();
  const [busy, setBusy] = useState(false);
  const { life, ref } = useLife(row.key, busy, async () => host?.goodbye());
  const canSend = can.includes("send");
  const { seq } = finished;
  // biome-ignore lint/correctness/useExhaustiveDependencies: a call's input never changes
  useEffect(() => {
    if (!life) return;
    const host = new AppHost({ conversation, seq, input: row.call.arguments, canSend });
    setHost(host);
    void host.open();
    return () => {
      void host.close();
      setHost(undefined);
    };
  }, [life, conversation, seq, canSend]);
  // Only this kind of effect ends while the frame is still in the page, and not when Suspense merely hides it.
  useInsertionEffect(() => () => host?.leave(), [host]);
  return (
    <Border ref={ref} label={label}>
      {host ? (
        <Running host={host} finished={finished} name={label} onBusy={setBusy} />
      ) : (
        <div style={{ height: heights.get(finished) ?? FIRST_HEIGHT }} />
      )}
    </Border>
  );
}

type RunningProps = { host: AppHost; finished: ToolFinished; name: string; onBusy: (busy: boolean) => void };

function Running({ host, finished, name, onBusy }: RunningProps) {
  const showing = host.showing.useValue();
  const { app, error, lapsed, calls, offer } = showing;
  const looks = useLooks();
  useEffect(() => host.dress(looks), [host, looks]);
  const busy = calls.length > 0 || offer !== undefined;
  useEffect(() => onBusy(busy), [onBusy, busy]);

  // While it asks for something, it cannot move the answers under the pointer.
  const asking = offer !== undefined || calls.some(({ decision }) => decision);
  const [height, setHeight] = useState(heights.get(finished) ?? FIRST_HEIGHT);
  if (showing.height && showing.height !== height && !asking) setHeight(showing.height);
  useEffect(() => void heights.set(finished, height), [finished, height]);

  const retry = (
    <Button size="sm" onClick={() => host.open()}>
      {app ? "Reconnect" : "Retry"}
    </Button>
  );
  return (
    <>
      {app && <Framed url={app.url} name={name} height={height} onLoad={(frame) => host.connect(frame)} />}
      {!app && !error && (
        <div style={{ height }} className="grid place-items-center text-muted">
          <Spinner label="Opening the app" />
        </div>
      )}
      {(error || lapsed) && (
        <Notice tone={error ? "danger" : "warning"} actions={retry} className="rounded-none">
          {error
            ? `The app did not open. ${error.message}`
            : "This app’s lease has ended, so it can make no calls."}
        </Notice>
      )}
      <Requests {...showing} />
      {app && <Sites {...app} />}
    </>
  );
}

function Sites({ sites: allowed, refused_sites: refused }: OpenApp) {
  // The policy leaves it out too, but learns it only from the frame's own request.
  const sites = allowed.filter((site) => site.split(/[:/]+/)[1] !== location.hostname);
  return (
    <>
      {sites.length > 0 && <Caption>It may connect from your browser to {sites.join(", ")}.</Caption>}
      {refused.length > 0 && (
        <Caption>This conversation’s network rule keeps it from {refused.join(", ")}.</Caption>
      )}
    </>
  );
}
