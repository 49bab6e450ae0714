import { useMutation, useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import { membersQuery } from "@/api/queries";
import type { Conversation, Person } from "@/api/schema";
import { PersonAvatar } from "@/ui/Avatar";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Loaded } from "@/ui/States";
import { refreshConversations } from "../queries";

export function People({ conversation, onClose }: { conversation: Conversation; onClose: () => void }) {
  const members = useQuery(membersQuery(conversation.project));
  const mayInvite = conversation.can.includes("invite");
  return (
    <Dialog
      title="People"
      description="Only the people in a conversation, and the project’s admins, can read it."
      onClose={onClose}
    >
      <Loaded query={members}>
        {(members) => (
          <>
            <ul className="space-y-2">
              {(mayInvite ? members.map(({ person }) => person) : conversation.people).map((person) => (
                <Entry key={person.id} conversation={conversation} person={person} />
              ))}
            </ul>
            {members.length === 1 && (
              <p className="text-muted">Nobody else is in this project yet. Members are added in Settings.</p>
            )}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

function Entry({ conversation, person }: { conversation: Conversation; person: Person }) {
  const place = conversation.people.findIndex(({ id }) => id === person.id);
  const invited = place > 0;
  const toggle = useMutation({
    mutationFn() {
      const path = "/api/v1/conversations/{conversation}/people/{person}";
      const options = { params: { path: { conversation: conversation.id, person: person.id } } };
      return unwrap(invited ? api.DELETE(path, options) : api.PUT(path, options));
    },
    onSuccess: refreshConversations,
  });
  const verb = invited ? "Remove" : "Invite";
  return (
    <li className="flex min-h-7 items-center gap-2">
      <PersonAvatar name={person.name} />
      <span className="min-w-0 flex-1 truncate">{person.name}</span>
      {place >= 0 && <span className="text-muted text-xs">{invited ? "Invited" : "Started it"}</span>}
      {place !== 0 && conversation.can.includes("invite") && (
        <Button
          size="sm"
          aria-label={`${verb} ${person.name}`}
          busy={toggle.isPending}
          onClick={() => toggle.mutate()}
        >
          {verb}
        </Button>
      )}
    </li>
  );
}
