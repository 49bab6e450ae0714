import { useNavigate } from "@tanstack/react-router";
import { ChevronsUpDown, Plus } from "lucide-react";
import { Logo } from "@/ui/Logo";
import { Menu, MenuChoices, MenuItem, MenuLabel, MenuSeparator } from "@/ui/Menu";
import type { Side } from "@/ui/Tooltip";
import { openOverlay } from "./overlays";
import { useSession } from "./session";

/** Until there are two projects, only the logo stands in its place. */
export function ProjectSwitcher({ side }: { side?: Side }) {
  const { me, project } = useSession();
  const navigate = useNavigate();
  if (me.projects.length < 2) return <Logo className="m-1 size-6 shrink-0" />;
  const trigger = (
    <button
      type="button"
      aria-label={`Project: ${project.name}`}
      title={project.name}
      className="flex h-8 shrink-0 items-center gap-0.5 rounded-md px-1 hover:bg-hover aria-expanded:bg-selected"
    >
      <span className="grid size-6 place-items-center rounded-md bg-ink font-semibold text-surface text-xs uppercase">
        {[...project.name][0]}
      </span>
      <ChevronsUpDown className="size-3 text-muted" />
    </button>
  );
  return (
    <Menu trigger={trigger} side={side}>
      <MenuLabel>Projects</MenuLabel>
      <MenuChoices
        value={project.id}
        onChange={(project) => navigate({ to: "/projects/$project", params: { project } })}
        options={me.projects.map(({ id, name }) => ({ value: id, label: name }))}
      />
      {me.can.includes("create_projects") && (
        <>
          <MenuSeparator />
          <MenuItem icon={Plus} onSelect={() => openOverlay("newProject")}>
            New project
          </MenuItem>
        </>
      )}
    </Menu>
  );
}
