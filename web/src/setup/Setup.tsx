import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import { AccountPage } from "@/account/AccountPage";
import { AccountForm } from "@/account/forms";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import type { Provider } from "@/api/schema";
import { useSession } from "@/shell/session";
import { Button, buttonClass } from "@/ui/Button";
import { Field } from "@/ui/Field";
import { Notice } from "@/ui/Notice";
import { toast } from "@/ui/toast";
import { Found } from "./Found";
import { ModelPicker } from "./ModelPicker";
import { kindsQuery, type ModelChoice } from "./models";
import { ProviderForm } from "./ProviderForm";
import { countModels } from "./providers";

/** From no model to a chat. Those who run the platform set it up for everyone; others add a key of their own. */
export function Setup() {
  const { me, project } = useSession();
  const navigate = useNavigate();
  const makeDefault = useMakeDefault();
  const [provider, setProvider] = useState<Provider>();
  const later = (
    <div className="flex flex-wrap justify-center gap-x-2">
      {project.can.includes("chat") && (
        <Link
          to="/settings/$section"
          params={{ section: "engines" }}
          className={buttonClass({ variant: "ghost" })}
        >
          Use Claude Code, Codex or another engine
        </Link>
      )}
      <Link to="/" className={buttonClass({ variant: "ghost" })}>
        Do this later
      </Link>
    </div>
  );
  if (!me.can.includes("run_platform")) {
    const done = (provider: Provider) => {
      toast(`${provider.label} is connected. Its models are in the model picker.`);
      navigate({ to: "/" });
    };
    const lead = "Add an API key that only you will use, or ask an owner to set up a provider for everyone.";
    return (
      <AccountPage wide title="Connect a model" lead={lead} footer={later}>
        <ProviderForm personal onConnected={done} />
      </AccountPage>
    );
  }
  if (provider) return <ChooseDefault provider={provider} onBack={() => setProvider(undefined)} />;
  const lead = "Use a hosted provider, or a server of your own. Everyone that you invite can use it too.";
  return (
    <AccountPage wide title="Connect a model" lead={lead} footer={later}>
      <Found onConnected={setProvider} onChosen={makeDefault} />
      <ProviderForm personal={false} onConnected={setProvider} />
    </AccountPage>
  );
}

function useMakeDefault() {
  const navigate = useNavigate();
  return async (model: ModelChoice) => {
    await api.PATCH("/api/v1/platform", { body: { model } });
    await Promise.all([refresh("platform"), refresh("providers")]);
    await navigate({ to: "/" });
  };
}

function ChooseDefault({ provider, onBack }: { provider: Provider; onBack: () => void }) {
  const makeDefault = useMakeDefault();
  const suggested = useQuery(kindsQuery).data?.find(({ kind }) => kind === provider.kind)?.suggested_model;
  const first = provider.models.find(({ choice }) => choice.name === suggested) ?? provider.models[0];
  const [model, setModel] = useState<ModelChoice | null>(first?.choice ?? null);
  const save = async () => {
    if (!model) throw new Error("Choose a model, by typing its name in the list.");
    await makeDefault(model);
  };
  const back = (
    <Button variant="ghost" onClick={onBack}>
      Use another provider
    </Button>
  );
  return (
    <AccountPage
      wide
      title="Choose the default model"
      lead="An agent or a conversation can pick another."
      footer={back}
    >
      <AccountForm action="Start chatting" onSubmit={save}>
        {first ? (
          <Notice tone="success">
            Connected to {provider.label}, which has {countModels(provider)}.
          </Notice>
        ) : (
          <Notice tone="warning">{provider.label} has listed no models, so type the name of one.</Notice>
        )}
        <Field label="Model">
          <ModelPicker value={model} onChange={setModel} only={provider} />
        </Field>
      </AccountForm>
    </AccountPage>
  );
}
