import { useMutation } from "@tanstack/react-query";
import { Ellipsis, Pencil, SlidersHorizontal, Star, Trash2 } from "lucide-react";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import type { RunProfile } from "@/api/schema";
import { useSession } from "@/shell/session";
import { IconButton } from "@/ui/Button";
import { Confirm } from "@/ui/Dialog";
import { Menu, MenuItem } from "@/ui/Menu";
import { ProfileDialog } from "./ProfileDialog";

const ONE = "/api/v1/projects/{project}/run-profiles/{profile}";

export function ProfileActions({ profile }: { profile: RunProfile }) {
  const { name, starred } = profile;
  const params = { path: { project: useSession().project.id, profile: profile.id } };
  const [doing, setDoing] = useState<"edit" | "rename" | "delete">();
  const close = () => setDoing(undefined);
  const star = useMutation({
    mutationFn: () => (starred ? api.DELETE(`${ONE}/star`, { params }) : api.PUT(`${ONE}/star`, { params })),
    onSuccess: () => refresh("runs"),
  });
  return (
    <>
      {!profile.built_in && (
        <Menu align="end" trigger={<IconButton icon={Ellipsis} label={`Change ${name}`} />}>
          <MenuItem icon={SlidersHorizontal} onSelect={() => setDoing("edit")}>
            Edit
          </MenuItem>
          <MenuItem icon={Pencil} onSelect={() => setDoing("rename")}>
            Rename
          </MenuItem>
          <MenuItem icon={Trash2} danger onSelect={() => setDoing("delete")}>
            Delete
          </MenuItem>
        </Menu>
      )}
      <IconButton
        icon={Star}
        label={starred ? `Unstar ${name}` : `Star ${name} as the default`}
        onClick={() => star.mutate()}
        className={starred ? "*:fill-current *:text-accent" : undefined}
      />
      {doing === "edit" && (
        <ProfileDialog title={`Edit ${name}`} profile={profile} settings={profile.settings} onClose={close} />
      )}
      {doing === "rename" && <ProfileDialog title={`Rename ${name}`} profile={profile} onClose={close} />}
      {doing === "delete" && (
        <Confirm
          title={`Delete ${name}?`}
          action="Delete profile"
          onConfirm={() => api.DELETE(ONE, { params }).then(() => refresh("runs"))}
          onClose={close}
        >
          Runs that were assigned with it keep their settings.
        </Confirm>
      )}
    </>
  );
}
