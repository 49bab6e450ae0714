import { BookmarkPlus } from "lucide-react";
import { useState } from "react";
import type { RunProfile, RunProfiles } from "@/api/schema";
import { IconButton } from "@/ui/Button";
import { Field } from "@/ui/Field";
import { Select } from "@/ui/Select";
import type { RunProfileSettings } from "./draft";
import { ProfileActions } from "./ProfileActions";
import { ProfileDialog } from "./ProfileDialog";

type ProfileFieldProps = RunProfiles & {
  /** With none, the earlier run's settings stand. */
  value?: RunProfile;
  onChange: (profile?: string) => void;
  hasEarlier: boolean;
  /** As the dialog has them now. */
  settings: RunProfileSettings;
  changed: boolean;
};

export function ProfileField(props: ProfileFieldProps) {
  const { profiles, limit, value, onChange, hasEarlier, settings, changed } = props;
  const [saving, setSaving] = useState(false);
  const full = profiles.length > limit;
  const options = profiles.map((one) => ({
    value: one.id,
    label: one.default ? `${one.name} (default)` : one.name,
  }));
  if (hasEarlier) options.unshift({ value: "", label: "As the earlier run" });
  const noRoom = full ? ` To save it, delete one of your ${limit} run profiles.` : "";
  return (
    <Field label="Run profile" hint={changed && `Changed for this run.${noRoom}`}>
      <div className="flex gap-1">
        <Select
          value={value?.id ?? ""}
          onChange={(picked) => onChange(picked || undefined)}
          options={options}
          className="min-w-0 flex-1"
        />
        {value && <ProfileActions key={value.id} profile={value} />}
        {!full && (
          <IconButton icon={BookmarkPlus} label="Save as a run profile" onClick={() => setSaving(true)} />
        )}
      </div>
      {saving && (
        <ProfileDialog
          title="Save as a run profile"
          settings={settings}
          onSaved={({ id }) => onChange(id)}
          onClose={() => setSaving(false)}
        />
      )}
    </Field>
  );
}
