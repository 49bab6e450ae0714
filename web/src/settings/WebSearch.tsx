import { useMutation, useQuery } from "@tanstack/react-query";
import { Globe, Pencil, Plus } from "lucide-react";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { api, unwrap } from "@/api/client";
import type { SearchProvider } from "@/api/schema";
import { Button, IconButton } from "@/ui/Button";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { Field, Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { Select } from "@/ui/Select";
import { Empty, Loaded } from "@/ui/States";
import { toast } from "@/ui/toast";
import { Remove, Row, Section } from "./parts";

const KINDS = [
  { value: "searxng", label: "SearXNG" },
  { value: "brave", label: "Brave Search" },
  { value: "tavily", label: "Tavily" },
] as const;

export function WebSearch() {
  const [editing, setEditing] = useState(false);
  const search = useQuery({
    queryKey: ["platform", "web search"],
    queryFn: () => unwrap(api.GET("/api/v1/web-search")),
  });
  const setUp = (
    <Button icon={Plus} onClick={() => setEditing(true)}>
      Set up search
    </Button>
  );
  return (
    <Section
      title="Web search"
      description="Agents can search wherever they have a network. Their queries go to this service, with no approval."
    >
      <Loaded query={search}>
        {({ provider }) =>
          provider ? (
            <Current provider={provider} onEdit={() => setEditing(true)} />
          ) : (
            <Empty icon={Globe} title="No search service" action={setUp}>
              It takes a SearXNG server, or a key for Brave Search or Tavily.
            </Empty>
          )
        }
      </Loaded>
      {editing && (
        <Dialog title="Search service" onClose={() => setEditing(false)}>
          <SearchForm replacing={search.data?.provider} onSaved={() => setEditing(false)} />
        </Dialog>
      )}
    </Section>
  );
}

function Current({
  provider: { kind, label, url },
  onEdit,
}: {
  provider: SearchProvider;
  onEdit: () => void;
}) {
  const test = useMutation({
    mutationFn: () => unwrap(api.POST("/api/v1/web-search/check")),
    onSuccess: ({ results }) =>
      toast(`${label} answers, and found ${results} ${results === 1 ? "page" : "pages"}.`),
  });
  const remove = () => api.DELETE("/api/v1/web-search").then(() => refresh("platform"));
  return (
    <ul>
      <Row title={label} facts={[url, kind !== "searxng" && "Key stored"]}>
        <Button size="sm" busy={test.isPending} onClick={() => test.mutate()}>
          Test
        </Button>
        <IconButton icon={Pencil} label={`Change ${label}`} onClick={onEdit} />
        <Remove verb="Remove" name={label} onConfirm={remove}>
          Agents can no longer search the web.
        </Remove>
      </Row>
    </ul>
  );
}

function SearchForm({ replacing, onSaved }: { replacing?: SearchProvider | null; onSaved: () => void }) {
  const [kind, setKind] = useState(replacing?.kind ?? "searxng");
  const [url, setUrl] = useState(replacing?.url ?? "");
  const [key, setKey] = useState("");
  const gateway = kind === replacing?.kind ? replacing.url : null;
  const save = useMutation({
    meta: { inline: true },
    mutationFn: () =>
      api.PUT("/api/v1/web-search", {
        body: kind === "searxng" ? { kind, url } : { kind, key, url: gateway },
      }),
    onSuccess: () => refresh("platform").then(onSaved),
  });
  const choose = (chosen: typeof kind) => {
    setKind(chosen);
    setKey(""); // one service's key must not reach another
    save.reset();
  };
  return (
    <Form onSubmit={save.mutate} className="space-y-4">
      <Field label="Service">
        <Select value={kind} onChange={choose} options={KINDS} />
      </Field>
      {kind === "searxng" ? (
        <Field label="Server URL" hint="Its settings.yml must list json under search.formats.">
          <Input
            required
            type="url"
            placeholder="http://localhost:8888"
            value={url}
            onChange={({ target }) => setUrl(target.value)}
          />
        </Field>
      ) : (
        <Field label="API key" hint="It is stored encrypted, and never shown again.">
          <Input
            required
            type="password"
            autoComplete="off"
            value={key}
            onChange={({ target }) => setKey(target.value)}
          />
        </Field>
      )}
      <Notice>{save.error?.message}</Notice>
      <DialogActions>
        <Button type="submit" variant="primary" busy={save.isPending}>
          Test and save
        </Button>
      </DialogActions>
    </Form>
  );
}
