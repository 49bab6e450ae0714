import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { SERVER, usePaired } from "@/computers/queries";
import { RunsOn } from "@/computers/RunsOn";
import { ModelPicker } from "@/setup/ModelPicker";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Field } from "@/ui/Field";
import { Skeleton } from "@/ui/Spinner";
import { Failed } from "@/ui/States";
import { profilePart } from "./draft";
import { AgentField, COLUMNS, ModeField } from "./fields";
import { MoreOptions } from "./MoreOptions";
import { ProfileField } from "./ProfileField";
import { SendReview } from "./SendReview";
import type { Assignment } from "./useAssignment";
import { Where } from "./Where";

/** Where and how it runs. The children come first among the further options. */
export function RunFields({ of, children }: { of: Assignment; children?: ReactNode }) {
  const [more, setMore] = useState(false);
  const { draft, edit, change, task, agent, engine, computer, failed, loaded } = of;
  const paired = usePaired()?.find(({ id }) => id === computer);
  if (!loaded) return failed?.error ? <Failed error={failed.error} onRetry={failed.refetch} /> : <Skeleton />;
  const { saved, agents, offer, place, settings, changes, profile, earlier, agentId } = loaded;
  const stored = { ...profilePart(settings), computer: of.wanted };
  const moved = !earlier && (of.wanted ?? SERVER) !== (profile?.settings.computer ?? SERVER);
  const tucked = Object.keys(changes).filter((name) => !["agent", "model", "mode"].includes(name)).length;
  return (
    <>
      <Where
        value={place}
        onChange={(place) => edit({ place })}
        task={task?.id}
        repository={task?.repository ?? earlier?.repository}
        ownComputer={offer.own_computer}
        paired={paired}
      >
        <RunsOn
          value={computer}
          onChange={(computer) => of.moveTo(computer ?? null)}
          engine={engine}
          fixed={earlier?.computer?.name}
        />
      </Where>
      {earlier && (
        <SendReview
          run={earlier.id}
          value={draft.sendReview}
          onChange={(sendReview) => edit({ sendReview })}
        />
      )}
      <div className={COLUMNS}>
        <ProfileField
          {...saved}
          value={profile}
          onChange={of.pick}
          hasEarlier={Boolean(earlier)}
          settings={stored}
          changed={moved || Object.keys(changes).some((name) => name in stored)}
        />
        <ModeField value={settings.mode} onChange={(mode) => change({ mode })} />
        <AgentField
          agents={agents}
          disabled={Boolean(earlier)}
          value={agentId}
          onChange={(agent) => change({ agent })}
        />
        <Field label="Model">
          <ModelPicker
            auto={{ tier: task?.tier ?? draft.tier, agentModel: agent?.model }}
            computer={earlier ? computer : of.wanted}
            value={settings.model}
            onChange={(model) => change({ model })}
          />
        </Field>
      </div>
      <Button
        variant="ghost"
        aria-expanded={more}
        onClick={() => setMore(!more)}
        className="-ml-2 self-start px-2! aria-expanded:bg-transparent"
      >
        <ChevronRight className={clsx(more && "rotate-90")} />
        More options
        {tucked > 0 && <Badge tone="accent">{tucked} changed</Badge>}
      </Button>
      {more && (
        <>
          {children}
          <MoreOptions
            value={settings}
            onChange={change}
            place={place}
            offer={offer}
            paired={Boolean(paired)}
            plan={of.plan}
          />
        </>
      )}
    </>
  );
}
