import { type ShouldBlockFn, useBlocker } from "@tanstack/react-router";
import { Confirm } from "./Dialog";

const always = () => true;

const toAnotherPage: ShouldBlockFn = ({ current, next }) => next.pathname !== current.pathname;

type UnsavedProps = {
  /** Such as "this agent". */
  what: string;
  /** A change of the URL's search also takes its form away. */
  inWidget?: boolean;
};

/** For as long as it is rendered, the person is asked before they leave. */
export function Unsaved({ what, inWidget }: UnsavedProps) {
  const shouldBlockFn = inWidget ? always : toAnotherPage;
  const { status, proceed, reset } = useBlocker({ shouldBlockFn, withResolver: true });
  if (status !== "blocked") return null;
  return (
    <Confirm
      title="Leave without saving?"
      action="Discard changes"
      onConfirm={async () => proceed()}
      onClose={reset}
    >
      Your changes to {what} will be lost.
    </Confirm>
  );
}
