import { useMutation, useQuery } from "@tanstack/react-query";
import { Zap } from "lucide-react";
import { useSession } from "@/shell/session";
import { Button } from "@/ui/Button";
import { toast } from "@/ui/toast";
import { assignRun, profilesQuery } from "./queries";

/** Assigns at once, with the default run profile. */
export function QuickAssign({ task }: { task: string }) {
  const project = useSession().project.id;
  const profile = useQuery(profilesQuery(project)).data?.profiles.find((one) => one.default);
  const assign = useMutation({
    meta: { quiet: true },
    mutationFn: () => assignRun(project, { task, run_profile: profile?.id }),
    onSuccess: ({ title, agent_name }) =>
      toast(`“${title}” is assigned to ${agent_name}, with ${profile?.name ?? "your default run profile"}.`),
    onError: ({ message }) =>
      toast(profile?.remedy ? `${profile.name} cannot be used. ${profile.remedy}` : message, "danger"),
  });
  return (
    <Button icon={Zap} busy={assign.isPending} onClick={() => assign.mutate()}>
      Quick assign
      {profile && (
        <span className="max-w-18 truncate sm:max-w-48 font-normal text-muted">· {profile.name}</span>
      )}
    </Button>
  );
}
