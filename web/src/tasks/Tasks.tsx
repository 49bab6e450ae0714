import { useMutation, useQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import { ListTodo, Plus, SearchX } from "lucide-react";
import { useState } from "react";
import { api } from "@/api/client";
import { Sections } from "@/runs/Sections";
import { useSession } from "@/shell/session";
import { Button } from "@/ui/Button";
import { Form } from "@/ui/Form";
import { Empty, Loaded } from "@/ui/States";
import { Widget } from "@/ui/Widget";
import { Group } from "./Group";
import { MAX_TITLE_CHARS } from "./limits";
import { firstTasksQuery, refreshTasks } from "./queries";
import { SearchBox } from "./SearchBox";
import { TaskSheet } from "./TaskSheet";

/** What waits on a person comes first. */
const ORDER = ["review", "in_progress", "todo", "done", "cancelled"] as const;

/** The project's tasks by status. The one that the URL names lies over them as a sheet. */
export function Tasks() {
  const { project } = useSession();
  const { task } = useParams({ strict: false });
  const [search, setSearch] = useState("");
  const counted = useQuery(firstTasksQuery(project.id, { search, limit: 1 }));
  const writes = project.can.includes("assign");
  const empty = search ? (
    <Empty icon={SearchX} title="No task matches">
      Every word must be in a task's title or in its page.
    </Empty>
  ) : (
    <Empty icon={ListTodo} title="No tasks yet">
      {writes
        ? "Write work down here. Nothing starts until you assign it to an agent."
        : "When someone writes work down for an agent, you can read it here."}
    </Empty>
  );
  return (
    <div className="relative flex min-w-0 flex-1">
      <Widget
        label="Tasks"
        header={<Sections />}
        actions={<SearchBox onSearch={setSearch} className="@2xl:w-60 w-44" />}
      >
        <title>Tasks · Workyard</title>
        <h1 className="sr-only">Tasks</h1>
        {writes && <NewTask />}
        <div className="flex flex-1 flex-col overflow-y-auto">
          <Loaded query={counted}>
            {({ tasks, counts }) =>
              tasks.length === 0
                ? empty
                : ORDER.filter((status) => counts[status]).map((status) => (
                    <Group key={status} status={status} count={counts[status] ?? 0} search={search} />
                  ))
            }
          </Loaded>
        </div>
      </Widget>
      {task && <TaskSheet key={task} id={task} />}
    </div>
  );
}

/** The box keeps the focus, so that several can be written in a row. */
function NewTask() {
  const project = useSession().project.id;
  const [title, setTitle] = useState("");
  const create = useMutation({
    mutationFn: (title: string) =>
      api.POST("/api/v1/projects/{project}/tasks", { params: { path: { project } }, body: { title } }),
    onSuccess: refreshTasks,
    onError: (_, refused) => setTitle((next) => next || refused),
  });
  const submit = () => {
    if (!title.trim()) return;
    create.mutate(title);
    setTitle("");
  };
  return (
    <Form onSubmit={submit} className="relative flex shrink-0 items-center border-b">
      <Plus className="pointer-events-none absolute left-3 text-muted" />
      <input
        aria-label="New task"
        placeholder="Write a task"
        maxLength={MAX_TITLE_CHARS}
        value={title}
        onChange={({ target }) => setTitle(target.value)}
        className="h-11 min-w-0 flex-1 pr-16 pl-9.5 pointer-coarse:text-lg -outline-offset-2"
      />
      {title.trim() && (
        <Button type="submit" variant="primary" size="sm" className="absolute right-2">
          Add
        </Button>
      )}
    </Form>
  );
}
