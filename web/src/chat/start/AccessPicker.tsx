import type { Access } from "@/api/schema";
import { useSession } from "@/shell/session";
import { Field } from "@/ui/Field";
import { Popover } from "@/ui/Popover";
import { Select } from "@/ui/Select";
import {
  DEFAULT_ACCESS,
  LEVEL_WORDS,
  LEVELS,
  needsOperator,
  PART_NAMES,
  PROFILE_ICONS,
  termsOf,
} from "../access";
import { Chip } from "../composer/Chip";
import { Terms } from "../Terms";

const HINTS: Record<string, string> = {
  "profile read-only": "It can read the workspace, and change nothing.",
  "profile workspace": "It can change the workspace, from inside a sandbox.",
  "profile unconfined": "No sandbox. Its commands can do whatever you can on this computer.",
  "network listed": "Package registries and Git hosts. Any other needs approval.",
};

export function AccessPicker({
  value,
  onChange,
}: {
  value: Access;
  onChange: (part: Partial<Access>) => void;
}) {
  const { operator } = useSession().me;
  const label = `${LEVEL_WORDS.profile[value.profile]} access`;
  const extras = termsOf(value, { ...value, hosts: [], folders: [], env: [] });
  const changes = termsOf(value, { ...DEFAULT_ACCESS, profile: value.profile }).length;
  return (
    <Popover
      label="Access"
      className="w-96 space-y-3 p-3"
      trigger={
        <Chip
          icon={PROFILE_ICONS[value.profile]}
          className={value.profile === "unconfined" ? "text-warning" : undefined}
        >
          {label}
          {changes > 0 && ", customised"}
        </Chip>
      }
    >
      {LEVELS.map((level) => {
        const options = Object.entries(LEVEL_WORDS[level])
          .filter(([option]) => operator || !needsOperator({ ...DEFAULT_ACCESS, [level]: option }))
          .map(([value, label]) => ({ value, label }));
        return (
          options.length > 1 && (
            <Field key={level} label={PART_NAMES[level]} hint={HINTS[`${level} ${value[level]}`]}>
              <Select<string>
                value={value[level]}
                options={options}
                onChange={(picked) => onChange({ [level]: picked })}
              />
            </Field>
          )
        );
      })}
      {extras.length > 0 && <Terms terms={extras} />}
      <p className="border-t pt-2 text-muted text-xs">Access cannot change once the conversation starts.</p>
    </Popover>
  );
}
