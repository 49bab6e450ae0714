import { useQuery } from "@tanstack/react-query";
import { useSearch } from "@tanstack/react-router";
import { useEffect } from "react";
import { AccountPage } from "./AccountPage";
import { SignInForm } from "./forms";
import { enter, sessionQuery } from "./links";

export function SignIn() {
  const { next = "/" } = useSearch({ from: "/sign-in" });
  const { data: session, isPending } = useQuery(sessionQuery);
  useEffect(() => {
    if (session?.signed_in) enter(next);
  }, [session, next]);
  if (isPending || session?.signed_in) return null;
  if (session?.has_owner === false) {
    const lead = (
      <>
        To create the first account, open the link that <code>workyard serve</code> printed when it started.
      </>
    );
    return <AccountPage title="Workyard has no owner yet" lead={lead} />;
  }
  const forgotten = (
    <details>
      <summary className="mx-auto w-fit cursor-pointer list-none rounded hover:text-ink">
        Forgot your password?
      </summary>
      <p className="mt-2">
        Whoever runs this server can make you a link with{" "}
        <code className="block text-ink text-xs leading-6">workyard passwords reset EMAIL</code>
      </p>
    </details>
  );
  return (
    <AccountPage title="Sign in to Workyard" footer={forgotten}>
      <SignInForm onSignedIn={() => enter(next)} />
    </AccountPage>
  );
}
