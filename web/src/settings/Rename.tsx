import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { Button } from "@/ui/Button";
import { Field, Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { toast } from "@/ui/toast";

type RenameProps = { label: string; name: string; onSave: (name: string) => Promise<unknown> };

export function Rename({ label, name, onSave }: RenameProps) {
  const [typed, setTyped] = useState<string>();
  const save = useMutation({
    meta: { inline: true },
    mutationFn: onSave,
    async onSuccess() {
      await refresh("projects");
      setTyped(undefined);
      toast("The name is saved.");
    },
  });
  const value = typed ?? name;
  return (
    <Form onSubmit={() => save.mutate(value)} className="p-4">
      <Field label={label} error={save.error?.message} className="max-w-sm">
        <div className="flex gap-2">
          <Input required value={value} onChange={({ target }) => setTyped(target.value)} />
          <Button type="submit" disabled={value === name} busy={save.isPending}>
            Save
          </Button>
        </div>
      </Field>
    </Form>
  );
}
