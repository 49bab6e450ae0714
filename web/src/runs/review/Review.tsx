import { useQuery } from "@tanstack/react-query";
import { FileDiff } from "lucide-react";
import { useState } from "react";
import type { RunChanges, RunFile, RunReport, RunReview } from "@/api/schema";
import { ChangeKind } from "@/chat/cards/ChangeList";
import { LineCounts } from "@/chat/cards/Diff";
import { Exact } from "@/chat/cards/Exact";
import { counted } from "@/chat/words";
import { Button } from "@/ui/Button";
import { Input } from "@/ui/Field";
import { Notice } from "@/ui/Notice";
import { Empty, Loaded } from "@/ui/States";
import { Flags } from "../Flags";
import { FileReview } from "./FileReview";
import { Onward } from "./Onward";
import { changesQuery, reviewQuery } from "./queries";

const FILES_AT_A_TIME = 100;
const FILES_WORTH_A_FILTER = 12;
const OPEN_AT_FIRST = { files: 8, lines: 400 };

export function Review({ run }: { run: RunReport }) {
  return (
    <div className="@container flex flex-1 flex-col">
      {run.ended_at ? <Ended run={run} /> : <SoFar run={run} />}
    </div>
  );
}

function SoFar({ run: { changed_files: files, more_files } }: { run: RunReport }) {
  const later = "The diff can be reviewed once the run has ended.";
  if (files.length === 0) {
    return (
      <Empty icon={FileDiff} title="No file has changed yet">
        {later}
      </Empty>
    );
  }
  return (
    <div className="space-y-3 p-4">
      <p className="text-muted">
        {counted(files.length + more_files, "file")} changed so far. {later}
      </p>
      <ul className="divide-y rounded-lg border">
        {files.map((file) => (
          <li key={file.path} className="flex items-center gap-2 px-3 py-1.5">
            <ChangeKind change={file.change} />
            <code className="min-w-0 flex-1 text-xs/5 wrap-anywhere">
              <Exact text={file.path} />
            </code>
            <LineCounts files={[file]} />
          </li>
        ))}
      </ul>
    </div>
  );
}

function Ended({ run }: { run: RunReport }) {
  const changes = useQuery(changesQuery(run.id));
  const review = useQuery(reviewQuery(run.id));
  return (
    <Loaded query={changes}>
      {(changes) => (
        <Loaded query={review}>{(review) => <Files run={run} changes={changes} review={review} />}</Loaded>
      )}
    </Loaded>
  );
}

function opensAtFirst(file: RunFile) {
  const lines = (file.lines_added ?? 0) + (file.lines_removed ?? 0);
  return !file.secret && file.change !== "deleted" && lines > 0 && lines <= OPEN_AT_FIRST.lines;
}

function Files({ run, changes, review }: { run: RunReport; changes: RunChanges; review: RunReview }) {
  const { files, more_files, uncovered } = changes;
  const firstOpen = () =>
    new Set(
      files
        .filter(opensAtFirst)
        .slice(0, OPEN_AT_FIRST.files)
        .map(({ id }) => id),
    );
  const [open, setOpen] = useState(firstOpen);
  const [filter, setFilter] = useState("");
  const [limit, setLimit] = useState(FILES_AT_A_TIME);
  const flags = new Map(run.flags.map(({ path, reason }) => [path, reason]));
  const found = files.filter(({ path }) => path.toLowerCase().includes(filter.trim().toLowerCase()));
  const toggle = (id: string) =>
    setOpen((now) => new Set(now.has(id) ? [...now].filter((other) => other !== id) : [...now, id]));

  if (files.length === 0 && uncovered.length === 0 && !run.continues)
    return <Empty icon={FileDiff} title="This run changed no files" />;
  return (
    <div className="space-y-3 p-4">
      <Onward run={run} review={review} />
      {run.flags.length > 0 && <Flags run={run} />}
      {uncovered.length > 0 && (
        <Notice tone="neutral">
          Also changed, but in no diff or patch: <Exact text={uncovered.join(", ")} />.
        </Notice>
      )}
      <div className="flex min-h-8 flex-wrap items-center gap-2">
        <h3 className="font-medium">{counted(files.length + more_files, "changed file")}</h3>
        <LineCounts files={files.map((file) => ({ ...file, diff: null }))} />
        <span className="flex-1" />
        {files.length > FILES_WORTH_A_FILTER && (
          <div className="@max-md:order-last @md:w-48 w-full">
            <Input
              type="search"
              aria-label="Filter files"
              placeholder="Filter files"
              value={filter}
              onChange={({ target }) => setFilter(target.value)}
            />
          </div>
        )}
        {open.size > 0 && (
          <Button variant="ghost" size="sm" onClick={() => setOpen(new Set())}>
            Fold all
          </Button>
        )}
      </div>
      <div className="space-y-2">
        {found.slice(0, limit).map((file) => (
          <FileReview
            key={file.id}
            run={run}
            file={file}
            flag={flags.get(file.path)}
            rejections={review.rejections.filter((one) => one.file === file.id)}
            comments={review.comments.filter((one) => one.file === file.id)}
            open={open.has(file.id)}
            onToggle={() => toggle(file.id)}
          />
        ))}
      </div>
      {filter && found.length === 0 && <p className="text-muted">No changed file has that in its path.</p>}
      {found.length > limit && (
        <Button onClick={() => setLimit(limit + FILES_AT_A_TIME)}>
          Show more files ({(found.length - limit).toLocaleString("en")} left)
        </Button>
      )}
      {more_files > 0 && (
        <p className="text-muted text-xs">
          {counted(more_files, "more file")} can be seen only in the patch.
        </p>
      )}
    </div>
  );
}
