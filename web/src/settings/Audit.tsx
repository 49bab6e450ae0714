import { useInfiniteQuery } from "@tanstack/react-query";
import { ScrollText } from "lucide-react";
import { api, unwrap } from "@/api/client";
import type { AuditEntry } from "@/api/schema";
import { useSession } from "@/shell/session";
import { moment } from "@/ui/dates";
import { More } from "@/ui/More";
import { Empty } from "@/ui/States";
import { describeAction } from "./actions";
import { Row, Rows, Section } from "./parts";

const WAYS_IN = { web: "Browser", cli: "Command line", api: "API", mcp: "MCP client" };

export function ProjectAudit() {
  const { id, name } = useSession().project;
  return <Trail project={id} description={`Who did what in ${name}, newest first.`} />;
}

export function PlatformAudit() {
  return <Trail description="Sign-ins, passwords, tokens, providers and platform settings, newest first." />;
}

function Trail({ project, description }: { project?: string; description: string }) {
  const trail = useInfiniteQuery({
    // Entries come with every topic, so the trail is read afresh each time that it is opened.
    queryKey: ["fixed", "audit", project],
    gcTime: 0,
    initialPageParam: undefined as string | undefined,
    queryFn: ({ pageParam: before }) =>
      unwrap(
        project
          ? api.GET("/api/v1/projects/{project}/audit", { params: { path: { project }, query: { before } } })
          : api.GET("/api/v1/audit", { params: { query: { before } } }),
      ),
    getNextPageParam: ({ next }) => next,
    select: ({ pages }) => pages.flatMap(({ entries }) => entries),
  });
  return (
    <Section title="Audit trail" description={description}>
      <Rows
        query={trail}
        empty={<Empty icon={ScrollText} title="Nothing has happened yet" />}
        row={(entry) => <Entry key={entry.id} entry={entry} />}
      />
      <More query={trail} label="Show older" className="border-t py-2" />
    </Section>
  );
}

function Entry({ entry: { action, subject, person, via, at } }: { entry: AuditEntry }) {
  const title = (
    <>
      {describeAction(action)} <bdi className="ml-1 font-normal">{subject}</bdi>
    </>
  );
  const who = person.email ? `${person.name} (${person.email})` : person.name;
  return <Row title={title} facts={[who, WAYS_IN[via], moment(at)]} />;
}
