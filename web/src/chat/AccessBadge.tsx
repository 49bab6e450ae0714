import { clsx } from "clsx";
import type { Conversation, Terminal } from "@/api/schema";
import { Badge } from "@/ui/Badge";
import { Popover } from "@/ui/Popover";
import { BACKEND_WORDS, LEVEL_WORDS, PROFILE_ICONS, termsOf } from "./access";
import { Terms } from "./Terms";

/** What a conversation or a terminal can touch. It opens to say more, and changes nothing. */
export function AccessBadge({ of }: { of: Conversation | Terminal }) {
  const { access, enforcement, root } = of;
  const inChat = "status" in of;
  const label = LEVEL_WORDS.profile[access.profile];
  const exposed = access.profile === "unconfined" || enforcement?.backend === "none";
  const terms = [
    ...(inChat ? [{ name: "Workspace", value: of.workspace_name }] : []),
    { name: "Folder", value: root },
    ...(inChat ? [{ name: "Computer", value: of.computer.name }] : []),
    ...(enforcement ? [{ name: "Sandbox", value: BACKEND_WORDS[enforcement.backend] }] : []),
    ...termsOf(access),
  ];
  return (
    <Popover
      label="Access"
      side="top"
      className="w-96 space-y-3 p-3"
      trigger={
        <button
          type="button"
          aria-label={inChat ? `Access: ${label}, in ${of.workspace_name}` : `Terminal access: ${label}`}
          className="flex h-7 shrink-0 items-center rounded-md px-1"
        >
          <Badge tone={exposed ? "warning" : "neutral"} icon={PROFILE_ICONS[access.profile]}>
            {inChat && <span className="max-w-32 truncate @max-md:hidden">{of.workspace_name}</span>}
            {(!inChat || access.profile !== "workspace") && (
              <span className={clsx(inChat && "font-normal", inChat && !exposed && "@max-md:hidden")}>
                {label}
              </span>
            )}
          </Badge>
        </button>
      }
    >
      <Terms terms={terms} />
      {enforcement?.diagnostics.map((diagnostic) => (
        <p key={diagnostic} className="text-warning text-xs">
          {diagnostic}
        </p>
      ))}
      <p className="border-t pt-2 text-muted text-xs">
        Access is fixed when {inChat ? "a conversation starts" : "a terminal opens"}.
      </p>
    </Popover>
  );
}
