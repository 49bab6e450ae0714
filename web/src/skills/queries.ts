import { queryOptions } from "@tanstack/react-query";
import { refresh } from "@/api/cache";
import { api, unwrap } from "@/api/client";
import type { SkillText } from "@/api/schema";

/** What a new skill is bound to. */
export type Holder = { kind: "agent" | "project" | "task"; id: string; label: string };

export const atSkill = (skill: string) => ({ params: { path: { skill } } });

export const refreshSkills = () => refresh("agents");

export const skillQuery = (id: string) =>
  queryOptions({
    queryKey: ["agents", "skill", id],
    queryFn: () => unwrap(api.GET("/api/v1/skills/{skill}", atSkill(id))),
    // A draft must not start from what was read at an earlier opening.
    gcTime: 0,
  });

export const taskSkillsQuery = (task: string) =>
  queryOptions({
    queryKey: ["agents", "skills of task", task],
    queryFn: () => unwrap(api.GET("/api/v1/tasks/{task}/skills", { params: { path: { task } } })),
  });

export function createSkill({ kind, id }: Holder, body: SkillText) {
  switch (kind) {
    case "agent":
      return api.POST("/api/v1/agents/{agent}/skills", { params: { path: { agent: id } }, body });
    case "project":
      return api.POST("/api/v1/projects/{project}/skills", { params: { path: { project: id } }, body });
    case "task":
      return api.POST("/api/v1/tasks/{task}/skills", { params: { path: { task: id } }, body });
  }
}
