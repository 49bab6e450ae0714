import { useMutation } from "@tanstack/react-query";
import { NewPasswordField } from "@/account/forms";
import { cache } from "@/api/cache";
import { api } from "@/api/client";
import { stream } from "@/api/live";
import { useSession } from "@/shell/session";
import { Button } from "@/ui/Button";
import { Field, Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { toast } from "@/ui/toast";
import { useDraft } from "@/ui/useDraft";
import { Section } from "./parts";
import { Rename } from "./Rename";

export function Account() {
  const { name, email } = useSession().me.person;
  return (
    <>
      <Section title="Your details" description={`You sign in as ${email}.`}>
        <Rename
          label="Your name"
          name={name}
          onSave={(name) => api.PATCH("/api/v1/me", { body: { name } })}
        />
      </Section>
      <Section
        title="Password"
        description="Changing it signs you out everywhere else. Your tokens keep working."
      >
        <Password />
      </Section>
    </>
  );
}

const BLANK = { current_password: "", password: "" };

function Password() {
  const [body, bind, setBody] = useDraft(BLANK);
  const change = useMutation({
    meta: { inline: true },
    // The stream and any read under way belong to the session that this ends, and would take that for a sign-out.
    async onMutate() {
      stream.close();
      await cache.cancelQueries();
    },
    mutationFn: () => api.PUT("/api/v1/me/password", { body }),
    onSuccess() {
      setBody(BLANK);
      toast("Your password is changed.");
    },
    onSettled: () => stream.connect(),
  });
  return (
    <Form onSubmit={change.mutate} className="max-w-104 space-y-4 p-4">
      <Field label="Current password">
        <Input required type="password" autoComplete="current-password" {...bind("current_password")} />
      </Field>
      <NewPasswordField label="New password" {...bind("password")} />
      <Notice>{change.error?.message}</Notice>
      <Button type="submit" busy={change.isPending}>
        Change password
      </Button>
    </Form>
  );
}
