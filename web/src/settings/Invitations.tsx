import { useMutation, useQuery } from "@tanstack/react-query";
import { Link2, UserPlus } from "lucide-react";
import { useState } from "react";
import { ROLES, type Role } from "@/account/roles";
import { refresh } from "@/api/cache";
import { api, isLoopback, unwrap } from "@/api/client";
import type { Invitation } from "@/api/schema";
import { useSession } from "@/shell/session";
import { Button } from "@/ui/Button";
import { Dialog, DialogFoot } from "@/ui/Dialog";
import { day, lifetimes } from "@/ui/dates";
import { Field, Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { Select } from "@/ui/Select";
import { Empty } from "@/ui/States";
import { Remove, Row, Rows, Section, ShownOnce } from "./parts";

export function Invitations() {
  const project = useSession().project.id;
  const [inviting, setInviting] = useState(false);
  const invitations = useQuery({
    queryKey: ["projects", project, "invitations"],
    queryFn: () =>
      unwrap(api.GET("/api/v1/projects/{project}/invitations", { params: { path: { project } } })),
  });
  const invite = (
    <Button icon={UserPlus} onClick={() => setInviting(true)}>
      Invite
    </Button>
  );
  return (
    <Section title="Invitations" description="Each link lets one person in." action={invite}>
      <Rows
        query={invitations}
        empty={<Empty icon={Link2} title="No open invitations" />}
        row={(invitation) => <InvitationRow key={invitation.id} invitation={invitation} />}
      />
      {inviting && <NewInvitation onClose={() => setInviting(false)} />}
    </Section>
  );
}

function InvitationRow({
  invitation: { id, note, role, inviter, expires_at, can },
}: {
  invitation: Invitation;
}) {
  const params = { path: { project: useSession().project.id, invitation: id } };
  const revoke = () =>
    api
      .DELETE("/api/v1/projects/{project}/invitations/{invitation}", { params })
      .then(() => refresh("projects"));
  return (
    <Row
      title={note || "Anyone with the link"}
      facts={[ROLES[role].label, `From ${inviter.name}`, `Expires ${day(expires_at)}`]}
    >
      {can.includes("revoke") && (
        <Remove
          verb="Revoke"
          name={note ? `the invitation for ${note}` : "this invitation"}
          onConfirm={revoke}
        >
          Its link will stop working.
        </Remove>
      )}
    </Row>
  );
}

function NewInvitation({ onClose }: { onClose: () => void }) {
  const { project } = useSession();
  const [note, setNote] = useState("");
  const [role, setRole] = useState<Role>("member");
  const [days, setDays] = useState("7");
  const request = { params: { path: { project: project.id } }, body: { note, role, days: Number(days) } };
  const create = useMutation({
    meta: { inline: true },
    mutationFn: () => unwrap(api.POST("/api/v1/projects/{project}/invitations", request)),
    onSuccess: () => refresh("projects"),
  });
  const roles = project.grantable_roles.map((value) => ({ value, label: ROLES[value].label }));
  return (
    <Dialog
      title={`Invite to ${project.name}`}
      description="You get a link to pass on. Workyard sends no email."
      onClose={onClose}
    >
      {create.data ? (
        <>
          {isLoopback() && (
            <Notice tone="warning">
              This address works only on this computer. For others to join, serve Workyard at one that they
              can reach, as the manual’s Deployment page shows, and put that in the link.
            </Notice>
          )}
          <ShownOnce label="Invitation link" secret={location.origin + create.data.link} onDone={onClose} />
        </>
      ) : (
        <Form onSubmit={create.mutate} className="space-y-4">
          <Field label="Who it is for" hint="An optional note, seen by those who manage members.">
            <Input value={note} onChange={({ target }) => setNote(target.value)} />
          </Field>
          <Field label="Role" hint={ROLES[role].hint}>
            <Select value={role} onChange={setRole} options={roles} />
          </Field>
          <Field label="Expires after">
            <Select value={days} onChange={setDays} options={lifetimes(1, 7, 30)} />
          </Field>
          <DialogFoot error={create.error} busy={create.isPending} onCancel={onClose}>
            Create link
          </DialogFoot>
        </Form>
      )}
    </Dialog>
  );
}
