import { useQuery } from "@tanstack/react-query";
import { Cable, ClipboardPaste, Plus } from "lucide-react";
import { useState } from "react";
import { useOpenRow } from "@/settings/OpeningRow";
import { Rows, Section } from "@/settings/parts";
import { useSession } from "@/shell/session";
import { Button } from "@/ui/Button";
import { Empty } from "@/ui/States";
import { ImportServers } from "./ImportServers";
import { serversQuery } from "./queries";
import { AddServer } from "./ServerForms";
import { ServerRow } from "./ServerRow";

export function Servers() {
  const { project } = useSession();
  const servers = useQuery(serversQuery(project.id));
  const manages = project.can.includes("manage_packages");
  const [, open] = useOpenRow();
  const [form, setForm] = useState<"add" | "import">();
  const close = () => setForm(undefined);
  const actions = (
    <div className="flex gap-2">
      <Button icon={ClipboardPaste} onClick={() => setForm("import")}>
        Import
      </Button>
      <Button icon={Plus} onClick={() => setForm("add")}>
        Add server
      </Button>
    </div>
  );
  return (
    <Section
      title="MCP servers"
      description="Agents get a server’s tools, and you get its resources and prompts. It starts when it is needed."
      action={manages && actions}
    >
      <Rows
        query={servers}
        empty={
          <Empty icon={Cable} title="No MCP servers">
            {manages ? "Add one, or import those that another program uses." : "An admin can add them."}
          </Empty>
        }
        row={(server) => <ServerRow key={server.id} server={server} />}
      />
      {form === "add" && <AddServer onSaved={({ name }) => open(name)} onClose={close} />}
      {form === "import" && <ImportServers onClose={close} />}
    </Section>
  );
}
