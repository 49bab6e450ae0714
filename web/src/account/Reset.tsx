import { api } from "@/api/client";
import { useDraft } from "@/ui/useDraft";
import { AccountPage, DeadLink } from "./AccountPage";
import { AccountForm, NewPasswordField } from "./forms";
import { enter, useLinkToken } from "./links";

export function Reset() {
  const token = useLinkToken();
  const [{ password }, bind] = useDraft({ password: "" });
  if (!token) return <DeadLink />;
  const reset = async () => {
    await api.POST("/api/v1/password-resets/use", { body: { token, password } });
    await enter("/");
  };
  return (
    <AccountPage title="Choose a new password" lead="This signs you out everywhere else.">
      <AccountForm action="Set password" onSubmit={reset}>
        <NewPasswordField label="New password" autoFocus {...bind("password")} />
      </AccountForm>
    </AccountPage>
  );
}
