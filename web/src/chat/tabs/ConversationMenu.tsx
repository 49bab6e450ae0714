import { Ellipsis, SquareTerminal, Trash2, Users } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import type { Conversation } from "@/api/schema";
import { OpenInTerminal, useOwnPlace } from "@/engines/terminal";
import { IconButton } from "@/ui/Button";
import { Menu, MenuItem } from "@/ui/Menu";
import { ExportItems } from "../history/ExportItems";

const People = lazy(async () => ({ default: (await import("./People")).People }));
const DeleteDialog = lazy(async () => ({ default: (await import("../history/DeleteDialog")).DeleteDialog }));

type MenuProps = { conversation?: Conversation; onLeave: (id: string) => Promise<void> };

export function ConversationMenu({ conversation, onLeave }: MenuProps) {
  const [sharing, setSharing] = useState(false);
  const [doomed, setDoomed] = useState<Conversation>();
  const [opening, setOpening] = useState(false);
  const place = useOwnPlace(conversation?.model.engine, conversation?.root, conversation?.computer);
  return (
    <>
      {conversation && (
        <Menu align="end" trigger={<IconButton icon={Ellipsis} label="Conversation actions" />}>
          <MenuItem icon={Users} onSelect={() => setSharing(true)}>
            {conversation.can.includes("invite") ? "Invite people" : "People"}
          </MenuItem>
          {place && (
            <MenuItem icon={SquareTerminal} onSelect={() => setOpening(true)}>
              Open in a terminal
            </MenuItem>
          )}
          <ExportItems conversation={conversation.id} />
          {conversation.can.includes("delete") && (
            <MenuItem icon={Trash2} danger onSelect={() => setDoomed(conversation)}>
              Delete conversation
            </MenuItem>
          )}
        </Menu>
      )}
      <Suspense>
        {sharing && conversation && <People conversation={conversation} onClose={() => setSharing(false)} />}
        {opening && place && <OpenInTerminal {...place} onClose={() => setOpening(false)} />}
        {doomed && (
          <DeleteDialog conversation={doomed} onLeave={onLeave} onClose={() => setDoomed(undefined)} />
        )}
      </Suspense>
    </>
  );
}
