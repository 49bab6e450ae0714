/** The widgets and dock entries that packages declare, Workyard's own among them. */

import { useQuery } from "@tanstack/react-query";
import {
  BookOpen,
  Box,
  CalendarDays,
  ChartColumn,
  Globe,
  List,
  type LucideIcon,
  MessageSquare,
  SquareTerminal,
  Table,
  Wrench,
} from "lucide-react";
import type { Agent, DockEntry, OfferedWidget } from "@/api/schema";
import { widgetsAndCardsQuery } from "@/cards/declared";
import { useSession } from "./session";
import { isOffered, type WidgetName } from "./widgets";

const ICONS: Record<DockEntry["icon"], LucideIcon> = {
  box: Box,
  book: BookOpen,
  calendar: CalendarDays,
  chart: ChartColumn,
  chat: MessageSquare,
  globe: Globe,
  list: List,
  table: Table,
  terminal: SquareTerminal,
  wrench: Wrench,
};

export const iconOf = (entry?: DockEntry) => ICONS[entry?.icon ?? "box"];

type Declared = OfferedWidget & { id: WidgetName };

/** Those that this person has with this agent, Workyard's own first. */
export function useDeclared(agent: Agent | undefined) {
  const { data, isPending } = useQuery(widgetsAndCardsQuery(useSession().project.id));
  const all = (data?.widgets ?? []) as Declared[];
  return { widgets: agent ? all.filter(({ id }) => isOffered(id, agent)) : [], isPending };
}
