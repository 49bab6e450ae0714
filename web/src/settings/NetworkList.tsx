import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { api, unwrap } from "@/api/client";
import { useSession } from "@/shell/session";
import { Button } from "@/ui/Button";
import { Field, Textarea } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Loaded } from "@/ui/States";
import { toast } from "@/ui/toast";
import { Unsaved } from "@/ui/Unsaved";
import { Section } from "./parts";

const ROUTE = "/api/v1/projects/{project}/network-list";

const readList = (project: string) => unwrap(api.GET(ROUTE, { params: { path: { project } } }));

const hostsIn = (text: string): string[] => text.match(/[^\s,]+/g) ?? [];

/** `from` is the saved list that the typing began from. */
type Draft = { text: string; from: string };

/** Only what was added and removed here is applied, so a host that a colleague has removed stays away. */
async function saveList(project: string, { text, from }: Draft) {
  const [typed, before, now] = [hostsIn(text), hostsIn(from), (await readList(project)).hosts];
  const hosts = [
    ...typed.filter((host) => now.includes(host) || !before.includes(host)),
    ...now.filter((host) => !before.includes(host) && !typed.includes(host)),
  ];
  await api.PUT(ROUTE, { params: { path: { project } }, body: { hosts } });
}

export function NetworkList() {
  const project = useSession().project.id;
  const list = useQuery({
    queryKey: ["projects", "network list", project],
    queryFn: () => readList(project),
  });
  return (
    <Section
      title="Network list"
      description="Agents here reach these hosts without asking, as they do the common package registries and Git hosts. A command can send data to any of them."
    >
      <Loaded query={list}>{({ hosts }) => <Editor project={project} saved={hosts.join("\n")} />}</Loaded>
    </Section>
  );
}

function Editor({ project, saved }: { project: string; saved: string }) {
  const [draft, setDraft] = useState<Draft>();
  const value = draft?.text ?? saved;
  const save = useMutation({
    meta: { inline: true },
    mutationFn: (draft: Draft) => saveList(project, draft),
    async onSuccess() {
      await refresh("projects");
      setDraft(undefined);
      toast("The network list is saved.");
    },
  });
  return (
    <Form onSubmit={() => draft && save.mutate(draft)} className="space-y-3 p-4">
      <Field
        label="Hosts"
        hint="One on each line: a name, name:port or *.suffix."
        error={save.error?.message}
      >
        <Textarea
          rows={6}
          spellCheck={false}
          autoCapitalize="none"
          placeholder={"docs.python.org\n*.example.com"}
          readOnly={save.isPending}
          value={value}
          onChange={({ target }) => setDraft({ text: target.value, from: draft?.from ?? saved })}
          className="font-mono"
        />
      </Field>
      <Button type="submit" disabled={value === saved} busy={save.isPending}>
        Save
      </Button>
      {value !== saved && <Unsaved what="the network list" />}
    </Form>
  );
}
