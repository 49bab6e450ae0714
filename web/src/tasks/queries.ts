import { infiniteQueryOptions, keepPreviousData, queryOptions, useMutation } from "@tanstack/react-query";
import { refresh } from "@/api/cache";
import { api, unwrap } from "@/api/client";
import type { Task, TaskChange } from "@/api/schema";

const PAGE = 30;

type Filters = { status?: Task["status"]; search?: string; limit?: number };

/** The options that address a task: `api.PATCH(path, atTask(id))`. */
export const atTask = (task: string) => ({ params: { path: { task } } });

export const refreshTasks = () => refresh("tasks");

const listTasks = (project: string, query: Filters & { before?: string }) =>
  unwrap(api.GET("/api/v1/projects/{project}/tasks", { params: { path: { project }, query } }));

export const taskQuery = (id: string) =>
  queryOptions({
    queryKey: ["tasks", "one", id],
    queryFn: () => unwrap(api.GET("/api/v1/tasks/{task}", atTask(id))),
  });

export const firstTasksQuery = (project: string, filters: Filters) =>
  queryOptions({
    queryKey: ["tasks", "first", project, filters],
    queryFn: () => listTasks(project, filters),
    placeholderData: keepPreviousData,
  });

export const tasksQuery = (project: string, filters: Filters) =>
  infiniteQueryOptions({
    queryKey: ["tasks", "list", project, filters],
    queryFn: ({ pageParam: before }) => listTasks(project, { ...filters, before, limit: PAGE }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => next,
    select: ({ pages }) => pages.flatMap(({ tasks }) => tasks),
    placeholderData: keepPreviousData,
  });

export const runsQuery = ({ id: task, project }: Task) =>
  infiniteQueryOptions({
    queryKey: ["runs", "of task", task],
    queryFn: ({ pageParam: before }) =>
      unwrap(
        api.GET("/api/v1/projects/{project}/runs", {
          params: { path: { project }, query: { task, before, limit: PAGE } },
        }),
      ),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => next,
    select: ({ pages }) => pages.flatMap(({ runs }) => runs),
  });

/** It stays busy until the screen is current, which after a conflict shows what came first. */
export const useChange = (task: Task, meta?: { inline: true }) =>
  useMutation({
    meta,
    mutationFn: (body: TaskChange) => api.PATCH("/api/v1/tasks/{task}", { ...atTask(task.id), body }),
    onSettled: refreshTasks,
  });
