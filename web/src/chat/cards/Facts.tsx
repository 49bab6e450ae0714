import type { ActSubject, GitRecord } from "@/api/schema";
import { Exact } from "./Exact";

/** What Workyard would do for the agent, or did. A fact of several lines, such as a diff, keeps its layout. */
export function Facts({ facts }: Pick<ActSubject, "facts">) {
  if (facts.length === 0) return null;
  return (
    <dl className="space-y-1.5 px-3 py-2 wrap-anywhere">
      {facts.map(({ label, text }) =>
        text.trim().includes("\n") ? (
          <div key={label} className="space-y-1">
            <dt className="text-muted">{label}</dt>
            <dd className="whitespace-pre-wrap rounded-md bg-sunken px-2 py-1.5 font-mono text-xs/5">
              <Exact text={text.trimEnd()} />
            </dd>
          </div>
        ) : (
          <div key={label} className="flex gap-3 @lg:gap-4">
            <dt className="w-20 shrink-0 text-muted @lg:w-25">{label}</dt>
            <dd className="min-w-0 whitespace-pre-wrap">
              <Exact text={text.trimEnd()} />
            </dd>
          </div>
        ),
      )}
    </dl>
  );
}

/** The address comes from the Git host, so only a web page is linked. */
export function PullRequestLink({ url }: Pick<GitRecord, "url">) {
  if (!url || !/^https?:\/\//.test(url)) return null;
  return (
    <a href={url} title={url} target="_blank" rel="noopener noreferrer" className="link whitespace-nowrap">
      Open the pull request
    </a>
  );
}
