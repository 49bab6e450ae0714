import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, isGone, unwrap } from "@/api/client";
import { meQuery } from "@/api/queries";
import { Failed } from "@/ui/States";
import { AccountPage, DeadLink } from "./AccountPage";
import { AccountForm, NewAccountForm, SignInForm } from "./forms";
import { enter, sessionQuery, useLinkToken } from "./links";
import { ROLES } from "./roles";

export function Invite() {
  const token = useLinkToken();
  return token ? <Invitation key={token} token={token} /> : <DeadLink />;
}

function Invitation({ token }: { token: string }) {
  const [hasAccount, setHasAccount] = useState(false);
  const session = useQuery(sessionQuery);
  const preview = useQuery({
    queryKey: ["fixed", "invitation", token],
    queryFn: () => unwrap(api.POST("/api/v1/invitations/preview", { body: { token } })),
  });
  const signOut = useMutation({
    mutationFn: () => api.DELETE("/api/v1/session").then(() => session.refetch()),
  });

  if (preview.error && isGone(preview.error)) return <DeadLink reason={preview.error.message} />;
  if (preview.error) return <Failed error={preview.error} onRetry={preview.refetch} />;
  if (!preview.data || session.isPending) return null;

  const { project_name, inviter_name, role } = preview.data;
  const page = {
    title: `Join ${project_name}`,
    lead: `${inviter_name} has invited you to this project on Workyard, in the role of ${ROLES[role].label.toLowerCase()}.`,
  };
  if (session.data?.signed_in) {
    return (
      <AccountPage
        {...page}
        footer={<Switch ask="Not you?" action="Sign out" onClick={() => signOut.mutate()} />}
      >
        <Accept token={token} />
      </AccountPage>
    );
  }
  if (hasAccount) {
    const footer = <Switch ask="New here?" action="Create an account" onClick={() => setHasAccount(false)} />;
    return (
      <AccountPage {...page} footer={footer}>
        <SignInForm onSignedIn={() => session.refetch()} />
      </AccountPage>
    );
  }
  const footer = <Switch ask="Have an account?" action="Sign in" onClick={() => setHasAccount(true)} />;
  return (
    <AccountPage {...page} footer={footer}>
      <NewAccountForm
        action="Create account and join"
        onSubmit={async (account) => {
          await api.POST("/api/v1/invitations/join", { body: { token, ...account } });
          await enter("/");
        }}
      />
    </AccountPage>
  );
}

function Accept({ token }: { token: string }) {
  // Not kept, since someone else may sign in on this page.
  const person = useQuery({ ...meQuery, gcTime: 0 }).data?.person;
  const accept = async () => {
    const project = await unwrap(api.POST("/api/v1/invitations/accept", { body: { token } }));
    await enter(`/projects/${project.id}`);
  };
  return (
    <AccountForm action="Join project" onSubmit={accept}>
      <p className="min-h-10 text-center">
        {person && `You are signed in as ${person.name}.`}
        <span className="block text-muted">{person?.email}</span>
      </p>
    </AccountForm>
  );
}

function Switch({ ask, action, onClick }: { ask: string; action: string; onClick: () => void }) {
  return (
    <p>
      {ask}{" "}
      <button type="button" onClick={onClick} className="rounded font-medium text-accent hover:underline">
        {action}
      </button>
    </p>
  );
}
