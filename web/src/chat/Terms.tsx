import { Fragment } from "react";
import type { Term } from "./access";
import { Exact } from "./cards/Exact";

export function Terms({ terms }: { terms: Term[] }) {
  return (
    <dl className="grid grid-cols-[auto_1fr] gap-x-4 gap-y-1.5">
      {terms.map(({ name, value }) => (
        <Fragment key={name}>
          <dt className="text-muted">{name}</dt>
          <dd className="min-w-0 wrap-anywhere">
            <Exact text={value} />
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}
