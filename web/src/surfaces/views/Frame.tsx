import { CirclePause } from "lucide-react";
import { type ComponentProps, useEffect, useRef, useState } from "react";
import { Button } from "@/ui/Button";
import { Empty } from "@/ui/States";
import { usePhone } from "@/ui/usePhone";
import { useHeldBack } from "./crashes";
import { Pane } from "./parts";
import { useKeptScroll } from "./useKeptScroll";

/** An honest page focuses a field once or twice as it loads. */
const MAX_GRABS = 3;

type PageProps = { url: string; name: string } & Pick<
  ComponentProps<"iframe">,
  "inert" | "className" | "style" | "onLoad"
>;

/** A new address in the same frame would be a step in the browser's history, so each gets its own. */
export const Page = (props: PageProps) => <Sandboxed key={props.url} {...props} />;

/**
 * Without `allow-same-origin` its origin is opaque, whatever the server says. A browser lets even an inert
 * frame take the focus, so that is handed back, and a page that keeps at it is taken down.
 */
function Sandboxed({ url, name, inert, ...rest }: PageProps) {
  const frame = useRef<HTMLIFrameElement>(null);
  const [grabs, setGrabs] = useState(0);
  const [held, release] = useHeldBack(url);
  useEffect(() => {
    if (!inert) return;
    const listening = new AbortController();
    const { signal } = listening;
    let robbed: HTMLElement | undefined;
    const onFocusOut = ({ target }: FocusEvent) => {
      robbed = target as HTMLElement;
    };
    const takeBack = () => {
      if (document.activeElement !== frame.current) return;
      setGrabs((count) => count + 1);
      robbed?.focus({ preventScroll: true });
    };
    addEventListener("focusout", onFocusOut, { signal });
    // The browser is still moving the focus. Firefox does not yet say where to, and Chromium would undo a change.
    addEventListener("blur", () => setTimeout(takeBack), { signal });
    return () => listening.abort();
  }, [inert]);
  if (held) {
    return (
      <Stopped title="This page was not started" action="Run it" onRun={release}>
        It was running when a tab last crashed or hung, or it is open in another window.
      </Stopped>
    );
  }
  if (grabs >= MAX_GRABS) {
    return (
      <Stopped title="This page was stopped" action="Run it again" onRun={() => setGrabs(0)}>
        It kept taking the keyboard while you were elsewhere.
      </Stopped>
    );
  }
  return (
    <iframe
      ref={frame}
      src={url}
      title={name}
      sandbox="allow-scripts allow-forms"
      referrerPolicy="no-referrer"
      inert={inert}
      className="paper size-full"
      {...rest}
    />
  );
}

type StoppedProps = { title: string; action: string; onRun: () => void; children: string };

function Stopped({ title, action, onRun, children }: StoppedProps) {
  return (
    <div className="flex size-full bg-surface">
      <Empty icon={CirclePause} title={title} action={<Button onClick={onRun}>{action}</Button>}>
        {children}
      </Empty>
    </div>
  );
}

/**
 * A page may have the focus only from when the person comes to it until they type or click elsewhere.
 * Gives whether it is to be inert, and the props of the element around it, which must be able to take the focus.
 */
export function useApproach() {
  const ref = useRef<HTMLElement>(null);
  const [near, setNear] = useState(false);
  const phone = usePhone();
  useEffect(() => {
    const listening = new AbortController();
    const follow = ({ target }: Event) => setNear(Boolean(ref.current?.contains(target as Node)));
    for (const type of ["focusin", "keydown", "pointerdown"])
      addEventListener(type, follow, { signal: listening.signal });
    return () => listening.abort();
  }, []);
  const around = {
    ref,
    onPointerMove: () => setNear(true),
    onPointerLeave: () => setNear(Boolean(ref.current?.contains(document.activeElement))),
  };
  return [!near && !phone, around] as const;
}

export function Frame({ url, name }: PageProps) {
  const [inert, around] = useApproach();
  useKeptScroll(around.ref);
  return (
    <Pane {...around} label="Page">
      <Page url={url} name={name} inert={inert} />
    </Pane>
  );
}
