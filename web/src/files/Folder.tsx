import { useQuery } from "@tanstack/react-query";
import { useVirtualizer } from "@tanstack/react-virtual";
import { File, FileCog, FileSymlink, Folder as FolderIcon, FolderOpen, LayoutDashboard } from "lucide-react";
import { useRef } from "react";
import type { FileEntry, FileList, Workspace } from "@/api/schema";
import { ArtifactLink } from "@/surfaces/ArtifactLink";
import { moment } from "@/ui/dates";
import { Empty, Loaded } from "@/ui/States";
import { PathBar } from "./PathBar";
import { PlaceLink } from "./PlaceLink";
import { folderQuery } from "./queries";
import { formatSize } from "./sizes";
import { Uploads } from "./Uploads";

const ICONS = { folder: FolderIcon, canvas: LayoutDashboard, file: File, link: FileSymlink, other: FileCog };
const ROW_PX = 32;

export function Folder({ workspace, path }: { workspace: Workspace; path: string }) {
  const folder = useQuery(folderQuery(workspace.id, path));
  const list = (
    <Loaded query={folder}>
      {(folder) =>
        folder.total > 0 ? (
          <Entries key={path} workspace={workspace.id} folder={folder} />
        ) : (
          <Empty icon={FolderOpen} title="This folder is empty" />
        )
      }
    </Loaded>
  );
  return (
    <>
      <PathBar path={path} />
      {folder.data && workspace.can.includes("upload") ? (
        <Uploads workspace={workspace} folder={path}>
          {list}
        </Uploads>
      ) : (
        list
      )}
    </>
  );
}

function Entries({ workspace, folder: { entries, total } }: { workspace: string; folder: FileList }) {
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useVirtualizer({
    count: entries.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PX,
    overscan: 20,
  });
  return (
    <div ref={scroller} className="flex-1 overflow-y-auto p-1">
      <ul aria-label="Folder" className="relative" style={{ height: rows.getTotalSize() }}>
        {rows.getVirtualItems().map(({ index, start }) => {
          const entry = entries[index] as FileEntry;
          return (
            <li key={entry.path} className="absolute inset-x-0" style={{ top: start, height: ROW_PX }}>
              <Entry workspace={workspace} entry={entry} />
            </li>
          );
        })}
      </ul>
      {total > entries.length && (
        <p className="p-2 text-muted text-xs">
          These are the first {entries.length.toLocaleString()} of {total.toLocaleString()}.
        </p>
      )}
    </div>
  );
}

const ENTRY = "flex h-full items-center gap-2 rounded-md px-2 -outline-offset-2 hover:bg-hover";

function Entry({ workspace, entry }: { workspace: string; entry: FileEntry }) {
  const { name, path, bytes: size, modified_at } = entry;
  const kind = entry.kind === "folder" && /.\.canvas$/.test(name) ? "canvas" : entry.kind;
  const Icon = ICONS[kind];
  const words = (
    <>
      <Icon className={kind === "folder" ? "fill-selected text-muted" : "text-muted"} />
      <span className="flex-1 truncate">{name}</span>
      <span className="text-muted text-xs tabular-nums">{kind === "file" && formatSize(size)}</span>
      <span className="w-36 whitespace-nowrap text-right text-muted text-xs tabular-nums @max-lg:hidden">
        {moment(modified_at)}
      </span>
    </>
  );
  return kind === "folder" ? (
    <PlaceLink folder={path} className={ENTRY}>
      {words}
    </PlaceLink>
  ) : (
    <ArtifactLink workspace={workspace} path={path} className={ENTRY}>
      {words}
    </ArtifactLink>
  );
}
