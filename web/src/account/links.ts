import { queryOptions } from "@tanstack/react-query";
import { useLocation, useRouter } from "@tanstack/react-router";
import { useEffect, useState } from "react";
import { api, unwrap } from "@/api/client";

export const sessionQuery = queryOptions({
  queryKey: ["fixed", "session"],
  queryFn: () => unwrap(api.GET("/api/v1/session")),
});

/** What followed the `#` of a one-time link. It is taken out of the address, and lives only in memory. */
export function useLinkToken() {
  const { history } = useRouter();
  const { hash, pathname } = useLocation();
  const [token, setToken] = useState(hash);
  if (hash && hash !== token) setToken(hash);
  useEffect(() => {
    if (hash) history.replace(pathname);
  }, [hash, pathname, history]);
  return token;
}

/** A whole page load, so that nothing read as someone else stays in memory. A form stays busy until then. */
export function enter(path: string) {
  location.replace(path);
  return new Promise<never>(() => {});
}
