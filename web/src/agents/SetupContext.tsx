import { useQuery } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, unwrap } from "@/api/client";
import type { SetupContext as Setup, SetupPart } from "@/api/schema";
import { counted } from "@/chat/words";
import { Button } from "@/ui/Button";
import { Loaded } from "@/ui/States";
import { Section } from "./Section";

const ID = "setup-context";

const KINDS: Record<SetupPart["kind"], string> = {
  identity: "Identity",
  rules: "Rules",
  instructions: "Instructions",
  pinned: "Pinned",
  skills: "Skills",
  memory: "Memory",
};

const number = (count: number) => count.toLocaleString("en");
const percent = (share: number) =>
  share < 0.001 ? "Under 0.1%" : share.toLocaleString("en", { style: "percent", maximumFractionDigits: 1 });

const useSetup = (agent: string) =>
  useQuery({
    queryKey: ["agents", agent, "setup context"],
    queryFn: () => unwrap(api.GET("/api/v1/agents/{agent}/setup-context", { params: { path: { agent } } })),
    // No topic says when an AGENTS.md changes, so it is read again whenever it comes into view.
    staleTime: 0,
  });

/** For Config's header. */
export function SetupTokens({ agent }: { agent: string }) {
  const { data } = useSetup(agent);
  if (!data) return null;
  const tokens = counted(data.tokens, "token");
  return (
    <Button
      size="sm"
      variant="ghost"
      aria-label={`Setup context: ${tokens}`}
      onClick={() => document.getElementById(ID)?.scrollIntoView()}
    >
      {tokens}
    </Button>
  );
}

export function SetupContext({ agent }: { agent: string }) {
  return (
    <Section
      id={ID}
      title="Setup context"
      about="The stable part of what the model receives, as saved, in a new chat in your default workspace."
    >
      <Loaded query={useSetup(agent)}>
        {(setup) => (
          <>
            <Figures setup={setup} />
            <Group title="What it is told, in order" aside={counted(setup.prompt_bytes, "byte")}>
              {setup.parts.map(({ kind, title, ...part }) => (
                <Preview key={`${kind} ${title}`} {...part}>
                  {title}{" "}
                  {title !== KINDS[kind] && <span className="ml-1 text-muted text-xs">{KINDS[kind]}</span>}
                </Preview>
              ))}
            </Group>
            <Group
              title={counted(setup.tools.length, "effective tool")}
              aside={counted(setup.bytes - setup.prompt_bytes, "byte")}
            >
              {setup.tools.map(({ name, ...tool }) => (
                <Preview key={name} {...tool}>
                  <span className="font-mono text-xs">{name}</span>
                </Preview>
              ))}
              {setup.tools.length === 0 && <p className="px-3 py-2 text-muted">It can only talk.</p>}
            </Group>
            <div className="space-y-1.5">
              <h4 className="font-medium">A live turn adds</h4>
              <ul className="list-disc space-y-1 pl-5 text-muted">
                {setup.live_additions.map((addition) => (
                  <li key={addition}>{addition}</li>
                ))}
              </ul>
            </div>
          </>
        )}
      </Loaded>
    </Section>
  );
}

function Figures({ setup }: { setup: Setup }) {
  const window = `Of ${setup.context_window_assumed ? "an assumed " : ""}${counted(setup.context_window, "token")}`;
  const sizes = [
    ["Estimated tokens", number(setup.tokens), "Bytes over four"],
    ["Bytes", number(setup.bytes), "In UTF-8"],
    ["Context window", percent(setup.tokens / setup.context_window), window],
    ["Packages", `${setup.packages_enabled} of ${setup.packages_visible}`, "Enabled, of those visible"],
  ];
  return (
    <div className="divide-y rounded-lg border">
      <dl className="grid @lg:grid-cols-4 grid-cols-2 gap-3 p-3">
        {sizes.map(([label, value, note]) => (
          <div key={label}>
            <dt className="text-muted text-xs">{label}</dt>
            <dd className="font-semibold text-lg tabular-nums">{value}</dd>
            <dd className="text-muted text-xs">{note}</dd>
          </div>
        ))}
      </dl>
      <dl className="grid @lg:grid-cols-4 grid-cols-2 gap-x-3 gap-y-1 px-3 py-2">
        {(["identity", "rules", "instructions", "pinned"] as const).map((kind) => (
          <div key={kind} className="flex gap-2">
            <dt className="text-muted">{KINDS[kind]}</dt>
            <dd className="font-medium">{setup.counts[kind]}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

function Group({ title, aside, children }: { title: string; aside: string; children: ReactNode }) {
  return (
    <div className="space-y-1.5">
      <div className="flex items-baseline justify-between gap-2">
        <h4 className="font-medium">{title}</h4>
        <span className="text-muted text-xs">{aside}</span>
      </div>
      <div className="divide-y overflow-hidden rounded-lg border">{children}</div>
    </div>
  );
}

/** The text joins the page only when it is opened. */
function Preview({ text, bytes, children }: { text: string; bytes: number; children: ReactNode }) {
  const [open, setOpen] = useState(false);
  return (
    <div>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="group flex h-8 w-full items-center gap-1.5 pr-3 pl-2 text-left -outline-offset-2 hover:bg-hover"
      >
        <ChevronRight className="text-muted group-aria-expanded:rotate-90" />
        <span className="flex-1 truncate">{children}</span>
        <span className="text-muted text-xs tabular-nums">{counted(bytes, "byte")}</span>
      </button>
      {open && (
        <pre className="whitespace-pre-wrap border-t bg-sunken px-3 py-2 font-mono text-xs/5 wrap-anywhere">
          {text}
        </pre>
      )}
    </div>
  );
}
