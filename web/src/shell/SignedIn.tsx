import { useQuery } from "@tanstack/react-query";
import { Outlet } from "@tanstack/react-router";
import { useEffect, useMemo } from "react";
import { stream } from "@/api/live";
import { meQuery } from "@/api/queries";
import type { Me } from "@/api/schema";
import { Failed } from "@/ui/States";
import { SessionContext, useChosenProject } from "./session";

export function SignedIn() {
  const me = useQuery(meQuery);
  return (
    <div className="flex h-dvh flex-col">
      {me.data ? <Session me={me.data} /> : me.error && <Failed error={me.error} onRetry={me.refetch} />}
    </div>
  );
}

function Session({ me }: { me: Me }) {
  const chosen = useChosenProject();
  const project = me.projects.find(({ id }) => id === chosen) ?? me.projects[0];
  const session = useMemo(() => project && { me, project }, [me, project]);
  useEffect(() => stream.connect(), []);
  if (!session) return null;
  return (
    <SessionContext value={session}>
      <Outlet />
    </SessionContext>
  );
}
