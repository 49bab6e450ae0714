import {
  BookOpen,
  Bot,
  Brain,
  Briefcase,
  Bug,
  ChartColumn,
  Code,
  Compass,
  Database,
  FlaskConical,
  Globe,
  Hammer,
  Leaf,
  Lightbulb,
  type LucideIcon,
  Megaphone,
  Palette,
  PenLine,
  Rocket,
  Scale,
  Search,
  Server,
  ShieldCheck,
  Sparkles,
  Terminal,
} from "lucide-react";

/** The icons that an agent may have, by their Lucide names. */
export const ICONS = new Map<string, LucideIcon>([
  ["bot", Bot],
  ["sparkles", Sparkles],
  ["code", Code],
  ["terminal", Terminal],
  ["bug", Bug],
  ["hammer", Hammer],
  ["shield-check", ShieldCheck],
  ["flask-conical", FlaskConical],
  ["search", Search],
  ["book-open", BookOpen],
  ["pen-line", PenLine],
  ["chart-column", ChartColumn],
  ["database", Database],
  ["server", Server],
  ["globe", Globe],
  ["compass", Compass],
  ["brain", Brain],
  ["lightbulb", Lightbulb],
  ["palette", Palette],
  ["megaphone", Megaphone],
  ["briefcase", Briefcase],
  ["scale", Scale],
  ["rocket", Rocket],
  ["leaf", Leaf],
]);

export const COLOURS = new Map([
  ["blue", "#3b76f0"],
  ["violet", "#8b5cf6"],
  ["pink", "#e0499a"],
  ["red", "#e5484d"],
  ["orange", "#ee7421"],
  ["amber", "#d99a06"],
  ["green", "#2da160"],
  ["teal", "#11a3a0"],
  ["grey", "#7b8190"],
]);

export function iconOf(name: string | null | undefined): LucideIcon {
  return ICONS.get(name ?? "") ?? Bot;
}

/** An agent with no colour, or an unknown one, gets one that its id decides. */
export function colourOf(colour: string | null | undefined, id: string): string {
  if (colour && /^#[0-9a-f]{6}$/i.test(colour)) return colour;
  const palette = [...COLOURS.values()];
  const index = [...id].reduce((sum, character) => (sum * 31 + character.charCodeAt(0)) % 65_521, 0);
  return COLOURS.get(colour ?? "") ?? (palette[index % palette.length] as string);
}
