import { useQuery } from "@tanstack/react-query";
import { Navigate } from "@tanstack/react-router";
import { File, FileQuestion } from "lucide-react";
import type { FilePreview, Workspace } from "@/api/schema";
import { Skeleton } from "@/ui/Spinner";
import { Empty, Failed } from "@/ui/States";
import { DownloadButton, PathBar } from "./PathBar";
import { usePlace } from "./PlaceLink";
import { contentUrl, folderQuery, previewQuery } from "./queries";
import { formatSize } from "./sizes";

export function Preview({ workspace: { id }, path }: { workspace: Workspace; path: string }) {
  const [, linkTo] = usePlace();
  const { data, error, refetch, dataUpdatedAt } = useQuery(previewQuery(id, path));
  // A list does not say whether a link leads to a file or to a folder.
  const asFolder = useQuery({ ...folderQuery(id, path), enabled: Boolean(error) });
  if (error && asFolder.isSuccess) return <Navigate {...linkTo({ folder: path })} replace />;
  return (
    <>
      <PathBar path={path}>
        {data && !error && (
          <>
            <span className="shrink-0 text-muted text-xs">{formatSize(data.size)}</span>
            <DownloadButton workspace={id} path={path} size={data.size} />
          </>
        )}
      </PathBar>
      {error ? (
        <Failed error={error} onRetry={refetch} />
      ) : data ? (
        // The time makes the browser fetch an image again once it may have changed.
        <Content preview={data} url={`${contentUrl(id, path)}&read=${dataUpdatedAt}`} />
      ) : (
        <Skeleton />
      )}
    </>
  );
}

function Content({ preview: { kind, text, cut, path }, url }: { preview: FilePreview; url: string }) {
  if (kind === "image") {
    return (
      <div className="flex min-h-0 flex-1 items-center justify-center bg-sunken p-4">
        <img src={url} alt={path} className="max-h-full max-w-full object-contain" />
      </div>
    );
  }
  if (kind === "binary") {
    return (
      <Empty icon={FileQuestion} title="No preview">
        Download this file to open it.
      </Empty>
    );
  }
  if (!text) return <Empty icon={File} title="This file is empty" />;
  const lines = text.replace(/\n$/, "").split("\n");
  return (
    <>
      <section
        aria-label="Contents"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: so that keys can scroll it.
        tabIndex={0}
        className="flex-1 overflow-auto text-xs leading-5 -outline-offset-2"
      >
        <div className="flex w-max min-w-full">
          <pre aria-hidden className="sticky left-0 select-none bg-surface px-3 py-2 text-right text-muted">
            {lines.map((_, index) => index + 1).join("\n")}
          </pre>
          <pre className="py-2 pr-3">{text}</pre>
        </div>
      </section>
      {cut && (
        <p className="border-t px-3 py-2 text-muted text-xs">
          This is the start. Download the file for the rest.
        </p>
      )}
    </>
  );
}
