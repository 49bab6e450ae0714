/** Those for which "thing.done" does not turn into "Done thing". */
const IRREGULAR: Record<string, string> = {
  "decision.always": "Always allowed",
  "decision.answered": "Answered question",
  "decision.approved": "Approved",
  "decision.denied": "Denied",
  "member.role_changed": "Changed role",
  "password.reset_offered": "Made a password reset link",
  "person.renamed": "Changed their name",
  "platform.changed": "Changed setting",
  "session.ended": "Signed out",
  "session.started": "Signed in",
  "turn.undone": "Undid turn",
};

/** An action of the audit trail, in words. */
export function describeAction(action: string) {
  const words = action.split(".").reverse().join(" ").replaceAll("_", " ");
  return IRREGULAR[action] ?? words.charAt(0).toUpperCase() + words.slice(1);
}
