import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./Button";
import { Skeleton } from "./Spinner";

type EmptyProps = { icon: LucideIcon; title: string; action?: ReactNode; children?: ReactNode };

export function Empty({ icon: Icon, title, action, children }: EmptyProps) {
  return (
    <div className="m-auto flex max-w-sm flex-col items-center gap-1 px-6 py-10 text-center wrap-anywhere">
      <span className="mb-2 rounded-lg bg-hover p-2.5 text-muted">
        <Icon className="size-5" />
      </span>
      <p className="font-medium text-base">{title}</p>
      {children && <p className="text-muted">{children}</p>}
      {action && <div className="mt-3 flex gap-2">{action}</div>}
    </div>
  );
}

export function Failed({ error, onRetry }: { error: Error; onRetry: () => void }) {
  return (
    <div role="alert" className="m-auto">
      <Empty icon={CircleAlert} title="This did not load" action={<Button onClick={onRetry}>Retry</Button>}>
        {error.message}
      </Empty>
    </div>
  );
}

type LoadedProps<T> = {
  query: UseQueryResult<T>;
  /** Shown in place of the children when the data is an empty list. */
  empty?: ReactNode;
  children: (data: T) => ReactNode;
};

/** A query's loading, failed and empty states. Data that is on screen stays there if a refresh fails. */
export function Loaded<T>({ query, empty, children }: LoadedProps<T>) {
  const { data, error } = query;
  if (data === undefined)
    return error ? <Failed error={error} onRetry={() => query.refetch()} /> : <Skeleton />;
  return empty && Array.isArray(data) && data.length === 0 ? empty : children(data);
}
