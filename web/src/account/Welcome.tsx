import { useQuery } from "@tanstack/react-query";
import { Navigate } from "@tanstack/react-router";
import { api, unwrap } from "@/api/client";
import { AccountPage, DeadLink } from "./AccountPage";
import { NewAccountForm } from "./forms";
import { enter, sessionQuery, useLinkToken } from "./links";

/** Where the link that the first start prints leads. */
export function Welcome() {
  const session = useQuery(sessionQuery);
  if (session.isPending) return null;
  return session.data?.has_owner ? <Navigate to="/sign-in" replace /> : <CreateOwner />;
}

/** Apart, because a `Navigate` in a component that watches the location would navigate for ever. */
function CreateOwner() {
  const token = useLinkToken();
  if (!token) return <DeadLink />;
  return (
    <AccountPage
      title="Welcome to Workyard"
      lead="Create the owner's account. It is kept on this server alone."
    >
      <NewAccountForm
        action="Create account"
        onSubmit={async (account) => {
          await api.POST("/api/v1/welcome", { body: { token, ...account } });
          const models = await unwrap(api.GET("/api/v1/models"));
          await enter(models.default ? "/" : "/setup");
        }}
      />
    </AccountPage>
  );
}
