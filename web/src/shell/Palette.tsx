import { Command as Cmdk } from "cmdk";
import { Search } from "lucide-react";
import { useState } from "react";
import { AgentAvatar } from "@/ui/Avatar";
import { Modal, ModalTitle } from "@/ui/Dialog";
import { useCommands } from "./commands";
import { search } from "./search";

export function Palette({ onClose }: { onClose: () => void }) {
  const [typed, setTyped] = useState("");
  const found = search(useCommands(), typed);
  return (
    <Modal onClose={onClose} className="max-w-xl overflow-hidden">
      <ModalTitle className="sr-only">Command palette</ModalTitle>
      <Cmdk label="Search" loop shouldFilter={false} vimBindings={false}>
        <div className="flex items-center gap-2 border-b px-3.5">
          <Search className="text-muted" />
          <Cmdk.Input
            value={typed}
            onValueChange={setTyped}
            placeholder="Search or run a command"
            className="h-12 min-w-0 flex-1 text-base outline-none pointer-coarse:text-lg"
          />
        </div>
        <Cmdk.List className="max-h-[min(26rem,60dvh)] scroll-py-8 overflow-y-auto p-1.5">
          {[...Map.groupBy(found, ({ group }) => group)].map(([group, commands]) => (
            <Cmdk.Group
              key={group}
              heading={<span className="block px-2 pt-2 pb-1 text-muted text-xs">{group}</span>}
            >
              {commands.map(({ id, label, detail, face: Face, run }) => (
                <Cmdk.Item
                  key={id ?? label}
                  value={id ?? label}
                  className="option"
                  onSelect={() => {
                    onClose();
                    run();
                  }}
                >
                  {"id" in Face ? (
                    <AgentAvatar agent={Face} size="sm" />
                  ) : (
                    <Face className="mx-1 text-muted" />
                  )}
                  <span className="flex-1 truncate">{label}</span>
                  {detail && <span className="max-w-2/5 truncate text-muted text-xs">{detail}</span>}
                </Cmdk.Item>
              ))}
            </Cmdk.Group>
          ))}
        </Cmdk.List>
        <p role="status" className="pt-6 pb-9 text-center text-muted empty:hidden">
          {found.length === 0 && "Nothing matches."}
        </p>
      </Cmdk>
    </Modal>
  );
}
