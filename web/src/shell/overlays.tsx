import { lazy, Suspense, useEffect } from "react";
import { createStore } from "@/ui/store";

const OVERLAYS = {
  palette: lazy(async () => ({ default: (await import("./Palette")).Palette })),
  assign: lazy(async () => ({ default: (await import("@/runs/assign/AssignDialog")).AssignDialog })),
  newProject: lazy(async () => ({ default: (await import("./NewProject")).NewProject })),
};

const current = createStore<keyof typeof OVERLAYS | null>(null);

export const openOverlay = current.set;

export const PALETTE_KEYS = navigator.platform.startsWith("Mac") ? "⌘K" : "Ctrl K";

function togglePalette(event: KeyboardEvent) {
  if (event.key !== "k" || !(event.metaKey || event.ctrlKey)) return;
  event.preventDefault();
  // It would take the place of any other, and of what was typed there.
  if (!current.get()) current.set("palette");
  else if (current.get() === "palette") current.set(null);
}

/** The dialogs that any page can open. */
export function Overlays() {
  useEffect(() => {
    addEventListener("keydown", togglePalette);
    return () => removeEventListener("keydown", togglePalette);
  }, []);
  const name = current.useValue();
  const Overlay = name && OVERLAYS[name];
  return <Suspense>{Overlay && <Overlay onClose={() => current.set(null)} />}</Suspense>;
}
