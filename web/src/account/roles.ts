import type { Project } from "@/api/schema";

export type Role = Project["role"];

export const ROLES: Record<Role, { label: string; hint: string }> = {
  viewer: { label: "Viewer", hint: "Can see the project's agents, but not use them." },
  member: { label: "Member", hint: "Can create agents, and work with their own and the shared ones." },
  manager: { label: "Manager", hint: "Can use and change every agent." },
  admin: {
    label: "Admin",
    hint: "Can also manage members, and read every conversation and the audit trail.",
  },
  owner: { label: "Owner", hint: "Can do everything in the project." },
};
