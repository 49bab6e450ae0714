import { useQuery } from "@tanstack/react-query";
import { Outlet } from "@tanstack/react-router";
import { Users } from "lucide-react";
import { lazy, Suspense, useEffect, useMemo } from "react";
import { stream, useReconnecting } from "@/api/live";
import { meQuery } from "@/api/queries";
import type { Me } from "@/api/schema";
import { Button } from "@/ui/Button";
import { Spinner } from "@/ui/Spinner";
import { Empty, Failed } from "@/ui/States";
import { useSignOut } from "./AccountMenu";
import { useNotifying } from "./notifying";
import { Overlays } from "./overlays";
import { projectOf, SessionContext, useChosenProject } from "./session";

const Notifier = lazy(async () => ({ default: (await import("./Notifier")).Notifier }));

/** Around every page that needs a person: finds out who they are, and keeps the stream open. */
export function SignedIn() {
  const me = useQuery(meQuery);
  return (
    <div className="flex h-dvh flex-col">
      {me.data ? <Session me={me.data} /> : me.error && <Failed error={me.error} onRetry={me.refetch} />}
      <Reconnecting />
    </div>
  );
}

function Session({ me }: { me: Me }) {
  const project = projectOf(me, useChosenProject());
  const session = useMemo(() => project && { me, project }, [me, project]);
  const signOut = useSignOut();
  const [notifying] = useNotifying(me.person.id);
  useEffect(() => {
    stream.connect();
    return () => stream.close();
  }, []);
  if (!session) {
    return (
      <Empty
        icon={Users}
        title="You are not in a project"
        action={<Button onClick={() => signOut()}>Sign out</Button>}
      >
        Ask an admin for an invitation link, and open it here.
      </Empty>
    );
  }
  return (
    <SessionContext value={session}>
      <Outlet />
      <Overlays />
      <Suspense>{notifying && <Notifier />}</Suspense>
    </SessionContext>
  );
}

function Reconnecting() {
  return (
    <div role="status" className="pointer-events-none fixed inset-x-0 top-3 z-50 flex justify-center">
      {useReconnecting() && (
        <span className="floating flex items-center gap-1.5 rounded-full px-3 py-1 text-muted text-xs">
          <Spinner className="size-3" />
          Reconnecting
        </span>
      )}
    </div>
  );
}
