import { createContext, use } from "react";
import type { Me, Project } from "@/api/schema";
import { createStore } from "@/ui/store";
import { readStored, writeStored } from "@/ui/stored";

export const SessionContext = createContext<{ me: Me; project: Project } | null>(null);

/** Who is signed in, and the project on screen. Every page has both, except those of `account/`. */
export function useSession() {
  const session = use(SessionContext);
  if (!session) throw new Error("useSession is for pages that need sign-in.");
  return session;
}

/** Each tab has its own project, and a new tab starts in the one that was chosen last. */
const chosen = createStore(readStored("project"));

export const useChosenProject = chosen.useValue;

/** The one that was chosen, if they are still in it, or else their first. */
export const projectOf = ({ projects }: Me, wanted = chosen.get()) =>
  projects.find(({ id }) => id === wanted) ?? projects[0];

export function chooseProject(project: string) {
  writeStored("project", project);
  chosen.set(project);
}
