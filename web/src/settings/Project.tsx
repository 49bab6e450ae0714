import { useMutation, useQuery } from "@tanstack/react-query";
import { ChevronDown } from "lucide-react";
import { ROLES, type Role } from "@/account/roles";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { membersQuery } from "@/api/queries";
import type { Membership } from "@/api/schema";
import { useSession } from "@/shell/session";
import { PersonAvatar } from "@/ui/Avatar";
import { Button } from "@/ui/Button";
import { Menu, MenuChoices } from "@/ui/Menu";
import { Invitations } from "./Invitations";
import { Remove, Row, Rows, Section } from "./parts";
import { Rename } from "./Rename";

export function Project() {
  const { project } = useSession();
  const members = useQuery(membersQuery(project.id));
  const rename = (name: string) =>
    api.PATCH("/api/v1/projects/{project}", { params: { path: { project: project.id } }, body: { name } });
  return (
    <>
      {project.can.includes("rename") && (
        <Section title="Project">
          <Rename label="Project name" name={project.name} onSave={rename} />
        </Section>
      )}
      <Section title="Members" description={`The people in ${project.name}.`}>
        <Rows query={members} row={(member) => <MemberRow key={member.person.id} member={member} />} />
      </Section>
      {project.can.includes("manage_members") && <Invitations />}
    </>
  );
}

function MemberRow({ member: { person, role, operator, can } }: { member: Membership }) {
  const { me, project } = useSession();
  const isMe = person.id === me.person.id;
  const params = { path: { project: project.id, person: person.id } };
  const change = useMutation({
    mutationFn: (role: Role) =>
      api.PATCH("/api/v1/projects/{project}/members/{person}", { params, body: { role } }),
    onSuccess: () => refresh("projects"),
  });
  const remove = async () => {
    await api.DELETE("/api/v1/projects/{project}/members/{person}", { params });
    if (isMe) location.assign("/");
    else await refresh("projects");
  };
  const trigger = (
    <Button
      variant="ghost"
      aria-label={`Role of ${person.name}: ${ROLES[role].label}`}
      busy={change.isPending}
    >
      {ROLES[role].label}
      <ChevronDown />
    </Button>
  );
  return (
    <Row
      face={<PersonAvatar name={person.name} />}
      title={person.name}
      facts={[person.email, isMe && "You", operator && "Operator"]}
    >
      {can.includes("change_role") ? (
        <Menu trigger={trigger} align="end">
          <MenuChoices
            value={role}
            onChange={(picked) => picked !== role && change.mutate(picked)}
            options={project.grantable_roles.map((value) => ({ value, ...ROLES[value] }))}
          />
        </Menu>
      ) : (
        <span className="pr-8.5 font-medium text-muted">{ROLES[role].label}</span>
      )}
      <div className="w-8">
        {can.includes("remove") && (
          <Remove
            verb={isMe ? "Leave" : "Remove"}
            name={isMe ? project.name : person.name}
            onConfirm={remove}
          >
            {isMe ? "You" : "They"} will lose access to this project's agents, conversations and files, until
            invited again.
          </Remove>
        )}
      </div>
    </Row>
  );
}
