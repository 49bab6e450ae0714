import { useMutation, useQuery } from "@tanstack/react-query";
import { KeyRound, Pencil, Plug, Plus, RefreshCw } from "lucide-react";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import type { Provider } from "@/api/schema";
import { providersQuery } from "@/setup/models";
import { ProviderForm } from "@/setup/ProviderForm";
import { countModels, testProvider } from "@/setup/providers";
import { Button, IconButton } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { day } from "@/ui/dates";
import { Empty } from "@/ui/States";
import { toast } from "@/ui/toast";
import { Remove, Row, Rows, Section } from "./parts";

const SHARED = {
  title: "Providers",
  description: "Everyone on this server can use their models.",
  add: "Add provider",
  empty: <Empty icon={Plug} title="No providers" />,
  removal: "Its key is deleted. Those with no key of their own can no longer use its models.",
};

const PERSONAL = {
  title: "Personal keys",
  description: "Your turns use your own key for a provider, in place of the shared one.",
  add: "Add key",
  empty: <Empty icon={KeyRound} title="No personal keys" />,
  removal: "Your key is deleted. Your turns will use the shared one, if there is one.",
};

export const Providers = () => <ProviderList personal={false} />;

export const PersonalKeys = () => <ProviderList personal />;

function ProviderList({ personal }: { personal: boolean }) {
  const words = personal ? PERSONAL : SHARED;
  const [form, setForm] = useState<{ replacing?: Provider }>();
  const providers = useQuery({
    ...providersQuery,
    select: (all) => all.filter((provider) => provider.personal === personal),
  });
  const add = (
    <Button icon={Plus} onClick={() => setForm({})}>
      {words.add}
    </Button>
  );
  const close = () => setForm(undefined);
  return (
    <Section title={words.title} description={words.description} action={add}>
      <Rows
        query={providers}
        empty={words.empty}
        row={(provider) => (
          <ProviderRow
            key={provider.id}
            provider={provider}
            onEdit={() => setForm({ replacing: provider })}
          />
        )}
      />
      {form && (
        <Dialog title={form.replacing ? `Change ${form.replacing.label}` : words.add} onClose={close}>
          <ProviderForm personal={personal} replacing={form.replacing} onConnected={close} />
        </Dialog>
      )}
    </Section>
  );
}

function ProviderRow({ provider, onEdit }: { provider: Provider; onEdit: () => void }) {
  const { id, label, url, has_key, checked_at, personal } = provider;
  const test = useMutation({
    mutationFn: testProvider,
    onSuccess: (tested) => toast(`${label} works, and has ${countModels(tested)}.`),
  });
  const remove = () =>
    api
      .DELETE("/api/v1/providers/{provider}", { params: { path: { provider: id } } })
      .then(() => refresh("providers"));
  const tested = checked_at ? `${countModels(provider)} on ${day(checked_at)}` : "Not tested";
  return (
    <Row title={label} facts={[url, has_key ? "Key stored" : "No key", tested]}>
      {provider.can.includes("edit") && (
        <>
          <IconButton
            icon={RefreshCw}
            label={`Test ${label}`}
            busy={test.isPending}
            onClick={() => test.mutate(provider)}
          />
          <IconButton icon={Pencil} label={`Change ${label}`} onClick={onEdit} />
          <Remove verb="Remove" name={label} onConfirm={remove}>
            {(personal ? PERSONAL : SHARED).removal}
          </Remove>
        </>
      )}
    </Row>
  );
}
