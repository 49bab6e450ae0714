import { Outlet } from "@tanstack/react-router";
import { Search } from "lucide-react";
import { IconButton } from "@/ui/Button";
import { usePhone } from "@/ui/usePhone";
import { AccountMenu } from "./AccountMenu";
import { Dock } from "./Dock";
import { openOverlay, PALETTE_KEYS } from "./overlays";
import { ProjectSwitcher } from "./ProjectSwitcher";
import { Rail } from "./Rail";

/** The rail, the page and the dock. A phone has the dock above the page and the rail below it. */
export function Shell() {
  const phone = usePhone();
  return (
    <div className="flex min-h-0 flex-1 max-md:flex-col">
      {phone ? (
        <header className="flex h-12 shrink-0 items-center gap-1 border-b px-2">
          <ProjectSwitcher />
          <Dock side="bottom" />
          <IconButton icon={Search} label="Search" onClick={() => openOverlay("palette")} />
          <AccountMenu />
        </header>
      ) : (
        <header className="flex shrink-0 flex-col items-center gap-2 overflow-y-auto px-1 py-3.5">
          <ProjectSwitcher side="right" />
          <Rail />
          <IconButton
            icon={Search}
            label={`Search (${PALETTE_KEYS})`}
            side="right"
            onClick={() => openOverlay("palette")}
          />
          <AccountMenu side="right" />
        </header>
      )}
      <main className="flex min-h-0 min-w-0 flex-1 md:py-2">
        <Outlet />
      </main>
      {phone ? <Rail /> : <Dock side="left" />}
    </div>
  );
}
