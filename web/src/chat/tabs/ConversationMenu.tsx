import { Ellipsis, Trash2, Users } from "lucide-react";
import { useState } from "react";
import { api, unwrap } from "@/api/client";
import type { Conversation } from "@/api/schema";
import { IconButton } from "@/ui/Button";
import { Confirm } from "@/ui/Dialog";
import { Menu, MenuItem } from "@/ui/Menu";
import { at, refreshConversations } from "../queries";
import { People } from "./People";

type MenuProps = { conversation?: Conversation; onLeave: (id: string) => Promise<void> };

export function ConversationMenu({ conversation, onLeave }: MenuProps) {
  const [sharing, setSharing] = useState(false);
  const [doomed, setDoomed] = useState<Conversation>();

  /** Its tab closes first, so that nothing on screen asks for it once it has gone. */
  async function remove(id: string) {
    await onLeave(id);
    await unwrap(api.DELETE("/api/v1/conversations/{conversation}", at(id)));
    await refreshConversations();
  }
  return (
    <>
      {conversation && (
        <Menu align="end" trigger={<IconButton icon={Ellipsis} label="Conversation actions" />}>
          <MenuItem icon={Users} onSelect={() => setSharing(true)}>
            {conversation.can.includes("invite") ? "Invite people" : "People"}
          </MenuItem>
          {conversation.can.includes("delete") && (
            <MenuItem icon={Trash2} danger onSelect={() => setDoomed(conversation)}>
              Delete conversation
            </MenuItem>
          )}
        </Menu>
      )}
      {sharing && conversation && <People conversation={conversation} onClose={() => setSharing(false)} />}
      {doomed && (
        <Confirm
          title="Delete this conversation?"
          action="Delete conversation"
          onConfirm={() => remove(doomed.id)}
          onClose={() => setDoomed(undefined)}
        >
          “{doomed.title}” goes for everyone in it, and its turns can no longer be undone. The files in its
          workspace stay as they are.
        </Confirm>
      )}
    </>
  );
}
