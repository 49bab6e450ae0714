import { BookOpen, Plus } from "lucide-react";
import { useState } from "react";
import type { Capabilities } from "@/api/schema";
import { Section } from "@/settings/parts";
import { useSession } from "@/shell/session";
import { Button } from "@/ui/Button";
import { Notice } from "@/ui/Notice";
import { Empty } from "@/ui/States";
import { type Holder, refreshSkills } from "./queries";
import { NewSkill } from "./SkillDialogs";
import { keyOf, SkillRow } from "./SkillRow";

export function Skills({ capabilities }: { capabilities: Capabilities }) {
  const { agent, skills, skills_problem: problem } = capabilities;
  const [writing, setWriting] = useState(false);
  const project = useSession().me.projects.find(({ id }) => id === agent.project);
  const edits = agent.can.includes("edit");
  const manages = project?.can.includes("all_agents") ?? false;
  const own: Holder = { kind: "agent", id: agent.id, label: `Only ${agent.name}` };
  const shared: Holder = { kind: "project", id: agent.project, label: "Every agent in the project" };
  const write = edits && (
    <Button icon={Plus} onClick={() => setWriting(true)}>
      Write a skill
    </Button>
  );
  return (
    <Section
      title="Skills"
      description="Instructions that the agent loads when they fit the work, or when a message has /name in it."
      action={write}
    >
      <Notice className="m-2" actions={<Button onClick={refreshSkills}>Retry</Button>}>
        {problem && `The workspace’s skills did not load. ${problem}`}
      </Notice>
      {skills.length > 0 && (
        <ul className="divide-y">
          {skills.map((skill) => (
            <SkillRow
              key={keyOf(skill)}
              skill={skill}
              editable={skill.source === "agent" ? edits : manages}
            />
          ))}
        </ul>
      )}
      {skills.length === 0 && !problem && (
        <Empty icon={BookOpen} title="No skills yet">
          A skill is written here, or is a folder with a SKILL.md in the workspace’s .agents/skills.
        </Empty>
      )}
      {writing && <NewSkill holders={manages ? [own, shared] : [own]} onClose={() => setWriting(false)} />}
    </Section>
  );
}
