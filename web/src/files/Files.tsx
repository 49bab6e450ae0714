import { skipToken, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { ChevronsUpDown, FolderX, RefreshCw } from "lucide-react";
import { refresh } from "@/api/cache";
import { api, unwrap } from "@/api/client";
import type { Agent, Workspace } from "@/api/schema";
import { Button, IconButton } from "@/ui/Button";
import { Menu, MenuChoices } from "@/ui/Menu";
import { Empty, Loaded } from "@/ui/States";
import { Widget } from "@/ui/Widget";
import { Folder } from "./Folder";
import { usePlace } from "./PlaceLink";
import { workspaceQuery, workspacesQuery } from "./queries";

/** Shows the workspace that the URL names, or else the conversation's, or else the person's default one. */
export function Files({ agent, conversationId }: { agent: Agent; conversationId?: string }) {
  const [place] = usePlace();
  const own = useQuery(workspacesQuery(agent.id));
  const conversation = useQuery({
    queryKey: ["fixed", "workspace of", conversationId],
    queryFn: conversationId ? () => workspaceOf(conversationId) : skipToken,
  });
  const id = place.workspace ?? (conversationId ? conversation.data : own.data?.[0]?.id);
  const workspace = useQuery({ ...workspaceQuery(id ?? ""), enabled: Boolean(id) });
  const header = (
    <>
      <h2 className="font-medium">Files</h2>
      <Picker current={workspace.data} own={own.data ?? []} />
    </>
  );
  const none = (
    <Empty icon={FolderX} title="No workspace">
      You have none with this agent. Open a conversation to see its files.
    </Empty>
  );
  return (
    <Widget
      label="Files"
      header={header}
      actions={<IconButton icon={RefreshCw} label="Refresh files" onClick={() => refresh("workspaces")} />}
    >
      {id ? (
        <Loaded query={workspace}>
          {(workspace) => <Folder key={id} workspace={workspace} path={place.folder ?? ""} />}
        </Loaded>
      ) : (
        <Loaded<unknown> query={conversationId ? conversation : own}>{() => none}</Loaded>
      )}
    </Widget>
  );
}

async function workspaceOf(conversation: string) {
  const params = { path: { conversation } };
  return (await unwrap(api.GET("/api/v1/conversations/{conversation}", { params }))).workspace;
}

function Picker({ current, own }: { current?: Workspace; own: Workspace[] }) {
  const navigate = useNavigate();
  const [, linkTo] = usePlace();
  const all = current && !own.some(({ id }) => id === current.id) ? [current, ...own] : own;
  if (all.length === 0) return null;
  const trigger = (
    <Button
      variant="ghost"
      size="sm"
      aria-label={`Workspace: ${current?.name ?? "none"}`}
      className="min-w-0 shrink!"
    >
      <span className="truncate">{current?.name ?? "Workspace"}</span>
      <ChevronsUpDown className="size-3" />
    </Button>
  );
  return (
    <Menu trigger={trigger} className="wrap-anywhere">
      <MenuChoices
        value={current?.id ?? ""}
        onChange={(workspace) => navigate(linkTo({ workspace }))}
        options={all.map(({ id, name, managed, root }) => ({
          value: id,
          label: name,
          hint: managed ? undefined : root,
        }))}
      />
    </Menu>
  );
}
