import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { BookOpen, Cable, File, Folder, type LucideIcon, SquareSlash } from "lucide-react";
import { api, unwrap } from "@/api/client";
import type { McpPrompt, McpResource, PathMatch } from "@/api/schema";
import { fullName, isOn, usePrompts, useResources } from "@/mcp/offers";
import type { Command, Place } from "./contract";
import { ranked, type Trigger } from "./trigger";

export type Match = {
  /** Takes the place of the typed run. */
  text: string;
  icon?: LucideIcon;
  hint?: string;
  /** There is more to complete, so no space follows it. */
  partial?: boolean;
  /** It is all typed already. */
  whole?: boolean;
  /** Picking it runs this, and writes nothing. */
  runs?: { command: Command; argument: string };
  /** Picking it attaches a copy of this. */
  resource?: McpResource;
  /** Picking it asks for this one's arguments, and then writes what its server makes of them. */
  prompt?: McpPrompt;
};

/** Files change with no word from the stream, so nothing that was read is kept. */
const FRESH = { gcTime: 0, staleTime: 0 };

function mention({ path, folder }: PathMatch): Match {
  const quoted = /\s/.test(path);
  return {
    text: quoted ? `@"${path}"` : `@${path}`,
    icon: folder ? Folder : File,
    partial: folder && !quoted,
  };
}

const attaching = (resource: McpResource): Match => ({
  text: `@${fullName(resource)}`,
  icon: Cable,
  hint: resource.description || resource.uri,
  resource,
});

const filling = (prompt: McpPrompt): Match => ({
  text: `/${fullName(prompt)}`,
  icon: Cable,
  hint: prompt.description,
  prompt,
});

export function useMatches(
  trigger: Trigger | undefined,
  { agent, off, ...where }: Place,
  commands: Command[],
  commandWasPicked: boolean,
) {
  const path = { agent };
  const place = where.conversation ? { conversation: where.conversation } : where;
  const query = trigger?.kind === "mention" ? trigger.query : undefined;
  const paths = useQuery({
    queryKey: ["fixed", "paths", agent, place, query],
    queryFn: () =>
      unwrap(
        api.GET("/api/v1/agents/{agent}/completions/paths", { params: { path, query: { ...place, query } } }),
      ),
    enabled: query !== undefined,
    placeholderData: keepPreviousData,
    ...FRESH,
  });
  const skills = useQuery({
    queryKey: ["agents", "skills to complete", agent, place],
    queryFn: () =>
      unwrap(api.GET("/api/v1/agents/{agent}/completions/skills", { params: { path, query: place } })),
    enabled: trigger?.kind === "name",
    ...FRESH,
  });
  const resources = useResources(query).resources.filter((each) => isOn(each, off));
  const prompts = usePrompts(trigger?.kind === "name").filter((each) => isOn(each, off));

  function matches(): Match[] {
    switch (trigger?.kind) {
      case "mention": {
        const found = paths.data ?? [];
        // Until the answer comes, Enter must not pick what only matched an earlier query.
        const files = paths.isPlaceholderData ? ranked(found, trigger.query, ({ path }) => path) : found;
        // Files come first and wait for nothing. Nor may a resource take the top while they are on their way.
        const due = files.length === 0 && paths.isFetching;
        return [...files.map(mention), ...(due ? [] : resources).map(attaching)];
      }
      case "name": {
        const offered = commands.map((command) => ({
          text: `/${command.name}`,
          icon: SquareSlash,
          hint: command.hint,
          runs: command.takes ? undefined : { command, argument: "" },
        }));
        const loadable = (skills.data ?? [])
          .filter(({ source, place }) => source !== "package" || !off.some((id) => id === place))
          .map(({ name, description }) => ({ text: `/${name}`, icon: BookOpen, hint: description }))
          .filter((skill) => !offered.some(({ text }) => text === skill.text));
        return ranked([...offered, ...loadable, ...prompts.map(filling)], trigger.query, ({ text }) =>
          text.slice(1),
        );
      }
      case "argument": {
        const command = commands.find(({ name }) => name === trigger.command);
        if (!command) return [];
        if (!command.choices) {
          const argument = trigger.query.trim();
          const text = `/${command.name} ${argument}`;
          const runs = { command, argument };
          return commandWasPicked ? [{ text, icon: SquareSlash, hint: command.hint, whole: true, runs }] : [];
        }
        return ranked(command.choices, trigger.query, String).map((text) => ({
          text,
          runs: { command, argument: text },
        }));
      }
      default:
        return [];
    }
  }
  return { matches: matches(), error: trigger?.kind === "mention" ? paths.error : null };
}
