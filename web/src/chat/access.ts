import { Eye, FolderLock, LockOpen } from "lucide-react";
import type { Access, Enforcement } from "@/api/schema";

export const DEFAULT_ACCESS: Access = {
  profile: "workspace",
  network: "listed",
  hosts: [],
  outside: "none",
  folders: [],
  git: "commit",
  approve_commits: false,
  env: [],
};

export const PROFILE_ICONS = { "read-only": Eye, workspace: FolderLock, unconfined: LockOpen };

export const LEVELS = ["profile", "network", "outside", "git"] as const;
const LISTS = ["hosts", "folders", "env"] as const;

export const PART_NAMES: Record<keyof Access, string> = {
  profile: "Files",
  network: "Network",
  outside: "Outside the workspace",
  git: "Git",
  approve_commits: "Commits",
  hosts: "Extra hosts",
  folders: "Extra folders",
  env: "Variables",
};

type Level = (typeof LEVELS)[number];

/** Each from its narrowest to its widest. */
export const LEVEL_WORDS: Record<Level, Record<string, string>> & {
  [L in Level]: Record<Access[L], string>;
} = {
  profile: { "read-only": "Read-only", workspace: "Workspace", unconfined: "Unconfined" },
  network: { none: "No network", listed: "Listed hosts", any: "Any host" },
  outside: { none: "No access", read: "Read", "read-write": "Read and write" },
  git: {
    local: "No commits",
    commit: "Commit",
    push: "Push",
    "pull-request": "Open pull requests",
    full: "Everything",
  },
};

export const BACKEND_WORDS: Record<Enforcement["backend"], string> = {
  bubblewrap: "Bubblewrap",
  landlock: "Landlock (reduced)",
  seatbelt: "Seatbelt",
  none: "None",
};

/** An access as a conversation's options spell it. */
export const accessOptions = ({ profile, ...rest }: Access) => ({ access_profile: profile, ...rest });

export function needsOperator(access: Access) {
  return (
    access.profile === "unconfined" || access.outside !== "none" || LISTS.some((list) => access[list].length)
  );
}

/** The least access that covers both. A refusal may come from before a fork, when there was less. */
export function widened(access: Access, needs: Access): Access {
  const wider = <L extends Level>(level: L) => {
    const order = Object.keys(LEVEL_WORDS[level]);
    return order.indexOf(needs[level]) > order.indexOf(access[level]) ? needs[level] : access[level];
  };
  const isOpen = (folder: string) => access.folders.some((open) => `${folder}/`.startsWith(`${open}/`));
  return {
    profile: wider("profile"),
    network: wider("network"),
    outside: wider("outside"),
    git: wider("git"),
    hosts: [...new Set([...access.hosts, ...needs.hosts])],
    folders: [...access.folders, ...needs.folders.filter((folder) => !isOpen(folder))],
    approve_commits: access.approve_commits,
    env: access.env,
  };
}

export type Term = { name: string; value: string };

/** Each part of an access in words. With `over`, only what differs from that. */
export function termsOf(access: Access, over?: Access): Term[] {
  const levels = LEVELS.filter((level) => access[level] !== over?.[level]).map((level) => ({
    name: PART_NAMES[level],
    value: LEVEL_WORDS[level][access[level]] ?? "",
  }));
  const lists = LISTS.map((list) => ({
    name: PART_NAMES[list],
    value: access[list].filter((item) => !over?.[list].includes(item)).join(", "),
  }));
  const asks = access.approve_commits && !over?.approve_commits;
  const commits = { name: PART_NAMES.approve_commits, value: asks ? "Each needs approval" : "" };
  return [...levels, commits, ...lists].filter(({ value }) => value);
}
