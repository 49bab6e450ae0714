import { useQuery } from "@tanstack/react-query";
import { CatchBoundary, Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import { Code2, Download, ExternalLink, FileX, FolderSearch } from "lucide-react";
import { type ReactNode, Suspense, useEffect, useState } from "react";
import { isGone } from "@/api/client";
import type { Artifact } from "@/api/schema";
import { download } from "@/files/download";
import { usePlace } from "@/files/PlaceLink";
import { workspaceQuery } from "@/files/queries";
import { formatSize } from "@/files/sizes";
import { Button, IconButton } from "@/ui/Button";
import { Notice } from "@/ui/Notice";
import { Skeleton } from "@/ui/Spinner";
import { Empty, Failed } from "@/ui/States";
import { Tooltip } from "@/ui/Tooltip";
import { ICONS } from "./kinds";
import { folderOf, nameOf } from "./paths";
import { artifactQuery, isRefused } from "./queries";
import { View } from "./views/View";

type SurfaceProps = { workspace: string; path: string; onClose: () => void; onLost: () => void };

/** One tab. If its file goes, it waits for it to come back. One that was gone before it was ever read is lost. */
export function Surface({ workspace, path, onClose, onLost }: SurfaceProps) {
  const { data, error, refetch, isFetched } = useQuery({
    ...artifactQuery(workspace, path),
    retryOnMount: false,
  });
  const [restored] = useState(!isFetched);
  const gone = isGone(error);
  const lost = isRefused(error) && restored && !data;
  useEffect(() => {
    if (lost) onLost();
  });
  const waiting = (
    <Empty
      icon={FileX}
      title={`${nameOf(path)} is not here`}
      action={<Button onClick={onClose}>Close the tab</Button>}
    >
      It was moved or deleted. If it comes back, it will show again.
    </Empty>
  );
  if (lost) return null;
  if (!data) return gone ? waiting : error ? <Failed error={error} onRetry={refetch} /> : <Skeleton />;
  const retry = (
    <Button size="sm" onClick={() => refetch()}>
      Retry
    </Button>
  );
  // A build may delete a file just to write it anew, so the view stays drawn and keeps its place.
  return (
    <>
      {gone && waiting}
      <div inert={gone} className={clsx("absolute inset-0 flex flex-col", gone && "invisible")}>
        <Shown artifact={data}>
          <Notice className="m-2" actions={retry}>
            {error && !gone && `This may be out of date. ${error.message}`}
          </Notice>
        </Shown>
      </div>
    </>
  );
}

const ICON_LINK =
  "grid size-8 shrink-0 place-items-center rounded-md text-muted hover:bg-hover hover:text-ink";

function Shown({ artifact, children }: { artifact: Artifact; children: ReactNode }) {
  const { workspace, path, kind, bytes, url, text, canvas, version, warnings = [] } = artifact;
  const [, linkTo] = usePlace();
  // Someone who was only invited to the chat has no Files there.
  const browsable = !isGone(useQuery(workspaceQuery(workspace)).error);
  const [source, setSource] = useState(false);
  const Icon = ICONS[kind];
  const folder = kind === "canvas" ? path : folderOf(path);
  return (
    <>
      <div className="flex h-10 shrink-0 items-center border-b pr-1.5 pl-3 text-muted text-xs">
        {canvas?.thumbnail ? (
          <img
            src={canvas.thumbnail}
            alt="Cover"
            className="paper h-7 max-w-14 rounded border object-cover"
          />
        ) : (
          <Icon />
        )}
        <span className="truncate px-2">{path}</span>
        <span className="mr-auto shrink-0 pr-2">{kind !== "canvas" && formatSize(bytes)}</span>
        {text && kind !== "code" && (
          <IconButton icon={Code2} label="Source" aria-pressed={source} onClick={() => setSource(!source)} />
        )}
        {url && kind === "html" && (
          <Tooltip label="Open in a browser tab">
            <a
              href={url}
              target="_blank"
              rel="noopener noreferrer"
              aria-label="Open in a browser tab"
              className={ICON_LINK}
            >
              <ExternalLink />
            </a>
          </Tooltip>
        )}
        {browsable && (
          <Tooltip label="Show in Files">
            <Link
              {...linkTo({ workspace, folder: folder || undefined })}
              aria-label="Show in Files"
              className={ICON_LINK}
            >
              <FolderSearch />
            </Link>
          </Tooltip>
        )}
        {browsable && kind !== "canvas" && (
          <IconButton
            icon={Download}
            label="Download"
            onClick={() => download({ workspace, path, size: bytes })}
          />
        )}
      </div>
      {children}
      {warnings.length > 0 && (
        <Notice tone="warning" className="shrink-0 rounded-none! border-b">
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll from the keyboard */}
          <ul aria-label="Warnings" tabIndex={0} className="max-h-20 overflow-y-auto">
            {[...new Set(warnings)].map((warning) => (
              <li key={warning}>{warning}</li>
            ))}
          </ul>
        </Notice>
      )}
      <div className="relative flex min-h-0 flex-1 flex-col">
        <CatchBoundary
          getResetKey={() => version}
          errorComponent={({ error }) => <Failed error={error as Error} onRetry={() => location.reload()} />}
        >
          <Suspense fallback={<Skeleton />}>
            <View artifact={source && text ? { ...artifact, kind: "code" } : artifact} />
          </Suspense>
        </CatchBoundary>
      </div>
    </>
  );
}
