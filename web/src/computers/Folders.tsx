import { Folder, FolderGit2, KeyRound, type LucideIcon, Network } from "lucide-react";
import type { ComputerReport } from "@/api/schema";
import { Command } from "./Command";

/** What its owner allows on a paired computer. It is only shown here, and changed there. */
export function Folders({ report }: { report: ComputerReport | null }) {
  const { folders = [], checkouts = false, git = [], hosts = [] } = report ?? {};
  return (
    <div className="space-y-2">
      <ul aria-label="Allowed there" className="space-y-1 text-xs empty:hidden">
        {folders.map(({ path, write, run }) => (
          <Allowed key={path} icon={Folder} what={path} how={rightsInWords(write, run)} />
        ))}
        {checkouts && <Allowed icon={FolderGit2} what="New checkouts and scratch workspaces" />}
        {git.map((place) => (
          <Allowed key={place} icon={KeyRound} what={place} how="Your Git sign-in" />
        ))}
        {hosts.map((host) => (
          <Allowed key={host} icon={Network} what={host} how="Private address" />
        ))}
      </ul>
      {folders.length === 0 && !checkouts && <NoFolderAllowed />}
    </div>
  );
}

const rightsInWords = (write: boolean, run: boolean) =>
  write || run ? ["Read", write && "write", run && "run"].filter(Boolean).join(", ") : "Read only";

function Allowed({ icon: Icon, what, how }: { icon: LucideIcon; what: string; how?: string }) {
  return (
    <li className="flex gap-2">
      <Icon className="mt-px size-3.5 text-muted" />
      <span className="min-w-0 flex-1 wrap-anywhere">{what}</span>
      <span className="shrink-0 text-muted">{how}</span>
    </li>
  );
}

function NoFolderAllowed() {
  return (
    <div className="space-y-1.5 text-muted text-xs">
      <p>No folder is allowed there yet. On that computer, allow one:</p>
      <Command>workyard paired allow ~/code/app --write --run</Command>
      <p>Or let runs make their own checkouts:</p>
      <Command>workyard paired allow --checkouts</Command>
    </div>
  );
}
