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
import { Section } from "./parts";

const ROUTE = "/api/v1/projects/{project}/network-list";

export function NetworkList() {
  const project = useSession().project.id;
  const list = useQuery({
    queryKey: ["projects", "network list", project],
    queryFn: () => unwrap(api.GET(ROUTE, { params: { path: { project } } })),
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
  const [typed, setTyped] = useState<string>();
  const value = typed ?? saved;
  const save = useMutation({
    meta: { inline: true },
    mutationFn: () =>
      api.PUT(ROUTE, { params: { path: { project } }, body: { hosts: value.match(/[^\s,]+/g) ?? [] } }),
    async onSuccess() {
      await refresh("projects");
      setTyped(undefined);
      toast("The network list is saved.");
    },
  });
  return (
    <Form onSubmit={save.mutate} className="space-y-3 p-4">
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
          value={value}
          onChange={({ target }) => setTyped(target.value)}
          className="font-mono"
        />
      </Field>
      <Button type="submit" disabled={value === saved} busy={save.isPending}>
        Save
      </Button>
    </Form>
  );
}
