import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import { agentsQuery } from "@/api/queries";
import type { RunProfile } from "@/api/schema";
import { computersQuery } from "@/computers/queries";
import { ProfileActions } from "@/runs/assign/ProfileActions";
import { ProfileDialog } from "@/runs/assign/ProfileDialog";
import { profilesQuery } from "@/runs/assign/queries";
import { ACCESS_PROFILES, chosenOf, GIT_LEVELS, MODES, NETWORKS } from "@/runs/assign/words";
import { bareName, modesInWords } from "@/setup/models";
import { useSession } from "@/shell/session";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Loaded } from "@/ui/States";
import { Section } from "./parts";

export function Profiles() {
  const { project } = useSession();
  const [creating, setCreating] = useState(false);
  const saved = useQuery(profilesQuery(project.id));
  const full = saved.data && saved.data.profiles.length > saved.data.limit;
  const quick = saved.data?.profiles.find((one) => one.built_in);
  const create = (
    <Button icon={Plus} disabled={!quick || full} onClick={() => setCreating(true)}>
      New profile
    </Button>
  );
  return (
    <Section
      title="Run profiles"
      description="What your runs in this project start from. The default is the starred one, or else the oldest that you saved."
      action={create}
    >
      <Loaded query={saved}>
        {({ profiles, limit }) => (
          <>
            <ul className="divide-y">
              {profiles.map((profile) => (
                <ProfileRow key={profile.id} profile={profile} />
              ))}
            </ul>
            {full && (
              <p className="border-t px-3 py-2.5 text-muted text-xs">
                You can save {limit}. To save another, delete one.
              </p>
            )}
          </>
        )}
      </Loaded>
      {creating && (
        <ProfileDialog title="New profile" settings={quick?.settings} onClose={() => setCreating(false)} />
      )}
    </Section>
  );
}

function ProfileRow({ profile }: { profile: RunProfile }) {
  const agents = useQuery(agentsQuery(useSession().project.id)).data;
  const computers = useQuery(computersQuery).data;
  const { agent, model, computer, mode, git, access_profile, network } = profile.settings;
  const facts = [
    agents?.find(({ id }) => id === agent)?.name,
    ...(model ? [bareName(model), ...modesInWords(model)] : ["Model by tier"]),
    computers?.find(({ id }) => id === computer)?.name,
    chosenOf(MODES, mode)?.label,
    `Git: ${chosenOf(GIT_LEVELS, git)?.label}`,
    chosenOf(ACCESS_PROFILES, access_profile)?.label,
    chosenOf(NETWORKS, network)?.label,
  ];
  return (
    <li className="flex items-center gap-1 px-3 py-2.5">
      <div className="min-w-0 flex-1 wrap-anywhere">
        <p className="flex flex-wrap items-center gap-x-2 font-medium">
          {profile.name}
          {profile.built_in && <Badge>Built in</Badge>}
          {profile.default && <Badge tone="accent">Default</Badge>}
        </p>
        <p className="text-muted text-xs">{facts.filter(Boolean).join(" · ")}</p>
        {profile.remedy && <p className="text-danger text-xs">{profile.remedy}</p>}
      </div>
      <ProfileActions profile={profile} />
    </li>
  );
}
