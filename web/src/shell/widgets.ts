import type { Agent } from "@/api/schema";
import { type Desk, parseDesks } from "@/surfaces/desks";

/** In the order in which they tile, each with its share of the width until the person changes it. */
const DEFAULT_SIZES = { chat: 60, artifacts: 70, files: 40, calendar: 90, terminal: 50 };

export const PACKAGE_WIDGET_SIZE = 40;

/** One that the web app draws itself. */
export type OwnWidget = keyof typeof DEFAULT_SIZES;
export type WidgetName = OwnWidget | `${string}/${string}`;

const OWN = Object.keys(DEFAULT_SIZES) as OwnWidget[];
/** No package declares the last two. The chat is the last resort, so it is there even if nothing loads. */
const ALWAYS: WidgetName[] = ["chat", "artifacts", "files"];

const isOfPackage = (name: unknown): name is WidgetName =>
  typeof name === "string" && /^[\w-]+\/[\w-]+$/.test(name);

const isWidget = (name: unknown): name is WidgetName => isOfPackage(name) || OWN.some((own) => own === name);

/** A package can ask for a feature, but not for a right to an agent. */
export const isOffered = (name: WidgetName, agent: Agent) => name !== "terminal" || agent.can.includes("use");

export function inTilingOrder(declared: WidgetName[]) {
  const own = OWN.filter((name) => ALWAYS.includes(name) || declared.includes(name));
  return [...own, ...declared.filter(isOfPackage)];
}

/** Less than this for each tile, and none of them is of much use. */
const ROOMY_TILE_PX = 420;

export const asLastUsed = (open: WidgetName[], used: WidgetName) => [
  ...open.filter((name) => name !== used),
  used,
];

/** Those that were used longest ago make way for a new one, but never the chat. */
export function alsoOpening(open: WidgetName[], added: WidgetName, width: number) {
  const all = [...open, added];
  const surplus = all.length - Math.max(2, Math.floor(width / ROOMY_TILE_PX));
  const leaving: WidgetName[] = open.filter((name) => name !== "chat").slice(0, Math.max(0, surplus));
  return all.filter((name) => !leaving.includes(name));
}

/** What a URL can bring to the front. Config stands in the chat's tile. */
export type View = WidgetName | "config";

export function parseView(given: unknown): View | undefined {
  return given === "config" || isWidget(given) ? given : undefined;
}

export type Layout = {
  /** In the order in which they were last used, which is not that in which they tile. */
  open: WidgetName[];
  /** Percentages of the width. */
  sizes: Record<string, number>;
  /** The one that was on screen last. */
  conversation?: string;
  desks: Desk[];
  /** The person has opened, switched or closed an artifact since their last turn began. */
  steered: boolean;
};

/** The server keeps any JSON, perhaps from another version. What makes no sense here takes its default. */
export function parseLayout(saved: unknown): Layout {
  const { open, sizes, conversation, desks, steered } = Object(saved);
  const named: unknown[] = Array.isArray(open) ? open : [];
  const known = [...new Set(named.filter(isWidget))];
  const chosen = Object.entries<number>(Object(sizes)).filter(
    ([name, size]) => parseView(name) && Number.isFinite(size) && size > 0,
  );
  return {
    open: known.length > 0 ? known : ["chat"],
    sizes: { ...DEFAULT_SIZES, ...Object.fromEntries(chosen) },
    conversation: typeof conversation === "string" ? conversation : undefined,
    desks: parseDesks(desks),
    steered: steered === true,
  };
}

/** The widget that a URL needs on screen, whatever the saved layout says. */
export function widgetFor(view: View | undefined, conversation: string | undefined): WidgetName | undefined {
  if (view) return view === "config" ? "chat" : view;
  return conversation ? "chat" : undefined;
}
