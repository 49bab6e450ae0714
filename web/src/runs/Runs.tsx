import { Outlet } from "@tanstack/react-router";
import { Plus } from "lucide-react";
import { openOverlay } from "@/shell/overlays";
import { Button } from "@/ui/Button";
import { Widget } from "@/ui/Widget";
import { Sections } from "./Sections";

export function Runs() {
  const assign = (
    <Button variant="primary" icon={Plus} onClick={() => openOverlay("assign")}>
      Assign
    </Button>
  );
  return (
    <div className="relative flex min-w-0 flex-1">
      <Widget label="Runs" header={<Sections />} actions={assign}>
        {null}
      </Widget>
      <Outlet />
    </div>
  );
}
