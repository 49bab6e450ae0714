import { GUARDS } from "@/agents/guards";
import type { Agent, Conversation } from "@/api/schema";
import { Menu, MenuChoices, MenuSeparator } from "@/ui/Menu";
import { Chip } from "./Chip";

export type Guard = Conversation["guard"];

export function GuardChip({
  agent,
  value,
  onChange,
}: {
  agent: Agent;
  value: Guard;
  onChange: (guard: Guard) => void;
}) {
  const { icon, label } = GUARDS.find((guard) => guard.value === value) ?? GUARDS[0];
  return (
    <Menu
      trigger={
        <Chip icon={icon} aria-label={`Guard: ${label}`} className="@max-lg:*:[span]:hidden">
          {label}
        </Chip>
      }
    >
      <MenuChoices value={value} onChange={onChange} options={GUARDS} />
      {agent.can.includes("edit") && (
        <>
          <MenuSeparator />
          <p className="px-2 py-1 text-muted text-xs">Your pick also becomes the default for {agent.name}.</p>
        </>
      )}
    </Menu>
  );
}
