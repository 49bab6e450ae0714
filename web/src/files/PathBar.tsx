import { ChevronRight, Download, House } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "@/ui/Button";
import { toast } from "@/ui/toast";
import { PlaceLink } from "./PlaceLink";
import { contentUrl } from "./queries";
import { formatSize, MAX_DOWNLOAD_BYTES } from "./sizes";

const CRUMB = "rounded px-1 py-1 text-muted hover:bg-hover hover:text-ink";

/** The way back up from a folder or a file, and what can be done there. */
export function PathBar({ path, children }: { path: string; children?: ReactNode }) {
  const names = path.split("/").filter(Boolean);
  const folders = names
    .slice(0, -1)
    .map((name, depth) => ({ name, path: names.slice(0, depth + 1).join("/") }));
  return (
    <div className="flex min-h-10 shrink-0 items-center gap-2 border-b py-1 pr-1.5 pl-2">
      <nav aria-label="Path" className="flex min-w-0 flex-1 flex-wrap items-center">
        <PlaceLink className={CRUMB}>
          <House role="img" aria-label="Top folder" />
        </PlaceLink>
        {folders.map(({ name, path }) => (
          <Crumb key={path}>
            <PlaceLink folder={path} className={`${CRUMB} truncate`}>
              {name}
            </PlaceLink>
          </Crumb>
        ))}
        {names.length > 0 && (
          <Crumb>
            <span className="truncate px-1 font-medium">{names.at(-1)}</span>
          </Crumb>
        )}
      </nav>
      {children}
    </div>
  );
}

function Crumb({ children }: { children: ReactNode }) {
  return (
    <span className="flex min-w-0 items-center">
      <ChevronRight className="size-3 text-muted" />
      {children}
    </span>
  );
}

type DownloadProps = { workspace: string; path: string; size: number };

export function DownloadButton({ workspace, path, size }: DownloadProps) {
  const download = () => {
    if (size > MAX_DOWNLOAD_BYTES)
      return toast(
        `${path} is over the limit of ${formatSize(MAX_DOWNLOAD_BYTES)} for a download.`,
        "danger",
      );
    Object.assign(document.createElement("a"), { href: contentUrl(workspace, path), download: "" }).click();
  };
  return <IconButton icon={Download} label="Download" onClick={download} />;
}
