import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { FolderPlus, LogOut, Settings } from "lucide-react";
import { api } from "@/api/client";
import { stream } from "@/api/live";
import { PersonAvatar } from "@/ui/Avatar";
import { Menu, MenuChoices, MenuItem, MenuLabel, MenuSeparator } from "@/ui/Menu";
import type { Side } from "@/ui/Tooltip";
import { THEMES, useTheme } from "@/ui/theme";
import { openOverlay } from "./overlays";
import { useSession } from "./session";

export function useSignOut() {
  return useMutation({
    // Or the stream would notice first, and race this to the sign-in page.
    onMutate: () => stream.close(),
    mutationFn: () => api.DELETE("/api/v1/session"),
    onSuccess: () => location.assign("/sign-in"),
    onError: () => stream.connect(),
  }).mutate;
}

export function AccountMenu({ side }: { side?: Side }) {
  const { person, can } = useSession().me;
  const [theme, setTheme] = useTheme();
  const navigate = useNavigate();
  const signOut = useSignOut();
  const trigger = (
    <button type="button" aria-label="Account menu" className="shrink-0 rounded-full p-1 hover:bg-hover">
      <PersonAvatar name={person.name} />
    </button>
  );
  return (
    <Menu trigger={trigger} side={side} align="end" className="w-56">
      <div className="px-2 py-1">
        <p className="truncate font-medium">{person.name}</p>
        <p className="truncate text-muted text-xs">{person.email}</p>
      </div>
      <MenuSeparator />
      <MenuLabel>Theme</MenuLabel>
      <MenuChoices value={theme} onChange={setTheme} options={THEMES} />
      <MenuSeparator />
      {can.includes("create_projects") && (
        <MenuItem icon={FolderPlus} onSelect={() => openOverlay("newProject")}>
          New project
        </MenuItem>
      )}
      <MenuItem icon={Settings} onSelect={() => navigate({ to: "/settings" })}>
        Settings
      </MenuItem>
      <MenuItem icon={LogOut} onSelect={() => signOut()}>
        Sign out
      </MenuItem>
    </Menu>
  );
}
