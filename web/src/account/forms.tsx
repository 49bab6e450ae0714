import { useMutation } from "@tanstack/react-query";
import type { ComponentProps, ReactNode } from "react";
import { api } from "@/api/client";
import type { NewAccount } from "@/api/schema";
import { Button } from "@/ui/Button";
import { Field, Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { useDraft } from "@/ui/useDraft";

const MIN_PASSWORD_CHARACTERS = 10;

type AccountFormProps = { action: string; onSubmit: () => Promise<unknown>; children?: ReactNode };

export function AccountForm({ action, onSubmit, children }: AccountFormProps) {
  const submit = useMutation({ mutationFn: onSubmit, meta: { inline: true } });
  return (
    <Form onSubmit={submit.mutate} className="space-y-4">
      {children}
      <Notice>{submit.error?.message}</Notice>
      <Button type="submit" variant="primary" size="lg" busy={submit.isPending} className="w-full">
        {action}
      </Button>
    </Form>
  );
}

export function NewPasswordField({ label, ...rest }: ComponentProps<"input"> & { label: string }) {
  return (
    <Field label={label} hint={`At least ${MIN_PASSWORD_CHARACTERS} characters.`}>
      <Input
        required
        type="password"
        autoComplete="new-password"
        minLength={MIN_PASSWORD_CHARACTERS}
        {...rest}
      />
    </Field>
  );
}

/** Not `type="email"`, with which a browser refuses or rewrites addresses that are not ASCII. */
function EmailField(props: ComponentProps<"input">) {
  return (
    <Field label="Email">
      <Input
        required
        inputMode="email"
        autoComplete="username"
        autoCapitalize="none"
        spellCheck={false}
        {...props}
      />
    </Field>
  );
}

type NewAccountFormProps = {
  action: string;
  onSubmit: (account: Omit<NewAccount, "token">) => Promise<unknown>;
};

export function NewAccountForm({ action, onSubmit }: NewAccountFormProps) {
  const [account, bind] = useDraft({ name: "", email: "", password: "" });
  return (
    <AccountForm action={action} onSubmit={() => onSubmit(account)}>
      <Field label="Your name">
        <Input required autoFocus autoComplete="name" {...bind("name")} />
      </Field>
      <EmailField {...bind("email")} />
      <NewPasswordField label="Password" {...bind("password")} />
    </AccountForm>
  );
}

export function SignInForm({ onSignedIn }: { onSignedIn: () => Promise<unknown> }) {
  const [body, bind] = useDraft({ email: "", password: "" });
  return (
    <AccountForm action="Sign in" onSubmit={() => api.POST("/api/v1/session", { body }).then(onSignedIn)}>
      <EmailField autoFocus {...bind("email")} />
      <Field label="Password">
        <Input required type="password" autoComplete="current-password" {...bind("password")} />
      </Field>
    </AccountForm>
  );
}
