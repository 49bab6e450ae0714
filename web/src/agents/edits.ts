import { replaceEqualDeep, useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { api, bytes } from "@/api/client";
import type { Agent, AgentChange, PermissionRow } from "@/api/schema";
import type { Picture } from "./picture";

type Editable = Pick<Agent, "name" | "icon" | "colour" | "guard" | "prompt" | "shared" | "assignees"> &
  Pick<AgentChange, "model">;

/** A null picture removes the one that is saved. Each permission is an edit of its own. */
type Edits = Partial<Editable & { picture: Picture | null } & Record<PermissionRow["permission"], boolean>>;

export type Editor = ReturnType<typeof useEditor>;

/** Holds only what this person has changed, so what others save meanwhile still shows, and is not overwritten. */
export function useEditor(agent: Agent) {
  const [touched, setTouched] = useState<Edits>({});
  const edits = withoutSaved(touched, { ...agent, ...agent.permissions });
  const { picture, permissions, ...fields } = grouped(edits, agent);
  const save = useMutation({
    meta: { inline: true },
    mutationFn: (edits: Edits) => send(agent.id, grouped(edits, agent)).finally(() => refresh("agents")),
    onSuccess: (_, sent) => setTouched((now) => withoutSaved(now, sent)),
  });
  return {
    agent: {
      ...agent,
      ...fields,
      permissions: { ...agent.permissions, ...permissions },
      picture: picture === null ? null : agent.picture,
    },
    preview: picture?.url,
    edit: (change: Edits) => setTouched((now) => ({ ...now, ...change })),
    isUnsaved: (field: keyof Edits) => field in edits,
    unsaved: Object.keys(edits).length,
    discard() {
      setTouched({});
      save.reset();
    },
    save: () => save.mutate(edits),
    saving: save.isPending,
    error: save.error,
  };
}

function withoutSaved(edits: Edits, saved: Record<string, unknown>): Edits {
  const differs = ([field, value]: [string, unknown]) =>
    replaceEqualDeep(saved[field], value) !== saved[field];
  return Object.fromEntries(Object.entries(edits).filter(differs));
}

function grouped(edits: Edits, agent: Agent): Edits & Pick<AgentChange, "permissions"> {
  const all = Object.entries(edits);
  const fields = Object.fromEntries(all.filter(([field]) => !(field in agent.permissions)));
  const switched = all
    .filter(([field]) => field in agent.permissions)
    .map(([field, on]) => [field, on === true]);
  return switched.length > 0 ? { ...fields, permissions: Object.fromEntries(switched) } : fields;
}

async function send(agent: string, { picture, assignees, ...body }: ReturnType<typeof grouped>) {
  const params = { path: { agent } };
  if (Object.keys(body).length > 0) await api.PATCH("/api/v1/agents/{agent}", { params, body });
  if (assignees) await api.PUT("/api/v1/agents/{agent}/assignees", { params, body: { people: assignees } });
  if (picture) await api.PUT("/api/v1/agents/{agent}/picture", { params, ...bytes(picture.blob) });
  if (picture === null) await api.DELETE("/api/v1/agents/{agent}/picture", { params });
}
