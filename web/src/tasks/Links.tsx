import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Link2, Pencil, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/api/client";
import type { Task, TaskLink } from "@/api/schema";
import { Button, IconButton } from "@/ui/Button";
import { EditLinks, KINDS, LinkTask } from "./LinkDialogs";
import { BOX, Part } from "./parts";
import { refreshTasks } from "./queries";
import { StatusMark } from "./Status";

export function Links({ task }: { task: Task }) {
  const [Open, setOpen] = useState<typeof EditLinks>();
  const { repository, source, links } = task;
  const actions = (
    <>
      <Button variant="ghost" size="sm" icon={Link2} onClick={() => setOpen(() => LinkTask)}>
        Link a task
      </Button>
      <Button variant="ghost" size="sm" icon={Pencil} onClick={() => setOpen(() => EditLinks)}>
        Edit links
      </Button>
    </>
  );
  return (
    <Part label="Links" actions={task.can.includes("edit") && actions}>
      {repository || source || links.length > 0 ? (
        <ul className={BOX}>
          {repository && <Row label="Repository">{repository}</Row>}
          {source && (
            <Row label="Source">
              <a
                href={source}
                target="_blank"
                rel="noopener noreferrer"
                className="text-accent hover:underline"
              >
                {source}
              </a>
            </Row>
          )}
          {links.map((link) => (
            <Linked key={link.task} task={task} link={link} />
          ))}
        </ul>
      ) : (
        <p className="text-muted">None. With a repository, each run gets a checkout of its own.</p>
      )}
      {Open && <Open task={task} onClose={() => setOpen(undefined)} />}
    </Part>
  );
}

function Row({ label, action, children }: { label: string; action?: ReactNode; children: ReactNode }) {
  return (
    <li className="flex items-center gap-2 pr-1.5 pl-3">
      <span className="w-20 shrink-0 self-start py-2 text-muted">{label}</span>
      <span className="min-w-0 flex-1 py-2 wrap-anywhere">{children}</span>
      {action}
    </li>
  );
}

function Linked({ task, link }: { task: Task; link: TaskLink }) {
  const path = { task: task.id, other: link.task };
  const unlink = useMutation({
    mutationFn: () => api.DELETE("/api/v1/tasks/{task}/links/{other}", { params: { path } }),
    onSuccess: refreshTasks,
  });
  const action = task.can.includes("edit") && (
    <IconButton
      icon={X}
      size="sm"
      label={`Unlink ${link.title}`}
      busy={unlink.isPending}
      onClick={() => unlink.mutate()}
    />
  );
  return (
    <Row label={KINDS[link.kind]} action={action}>
      <Link
        to="/tasks/$task"
        params={{ task: link.task }}
        className="flex items-center gap-2 hover:underline"
      >
        <StatusMark status={link.status} />
        <span className="truncate">{link.title}</span>
      </Link>
    </Row>
  );
}
