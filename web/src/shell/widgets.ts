/** In the order in which they tile. */
export const WIDGETS = ["chat", "files"] as const;

export type WidgetName = (typeof WIDGETS)[number];

/** What a URL can bring to the front. Config stands in the chat's tile. */
export const VIEWS = [...WIDGETS, "config"] as const;

export type View = (typeof VIEWS)[number];

export type Layout = {
  open: WidgetName[];
  /** Percentages of the width. */
  sizes: Record<string, number>;
};

const DEFAULT_SIZES: Record<WidgetName, number> = { chat: 60, files: 40 };

/** The server keeps any JSON, perhaps from another version. What makes no sense here takes its default. */
export function parseLayout(saved: unknown): Layout {
  const { open, sizes } = Object(saved);
  const known = WIDGETS.filter((name) => Array.isArray(open) && open.includes(name));
  return {
    open: known.length > 0 ? known : ["chat"],
    sizes: Object.fromEntries(
      WIDGETS.map((name) => [
        name,
        Number.isFinite(sizes?.[name]) && sizes[name] > 0 ? sizes[name] : DEFAULT_SIZES[name],
      ]),
    ),
  };
}

/** The widget that a URL needs on screen, whatever the saved layout says. */
export function widgetFor(view: View | undefined, conversation: string | undefined): WidgetName | undefined {
  if (view === "files") return "files";
  return view || conversation ? "chat" : undefined;
}
