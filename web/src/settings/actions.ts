/** Those for which "thing.done" does not turn into "Done thing". */
const IRREGULAR: Record<string, string> = {
  "decision.always": "Always allowed a call in",
  "decision.answered": "Answered a question in",
  "decision.approved": "Approved a call in",
  "decision.denied": "Denied a call in",
  "member.role_changed": "Changed role",
  "password.reset_offered": "Made a password reset link",
  "person.renamed": "Changed their name",
  "platform.changed": "Changed setting",
  "session.ended": "Signed out",
  "session.started": "Signed in",
  "turn.undone": "Undid changes in",
};

/** An action of the audit trail, in words. */
export function describeAction(action: string) {
  const words = action.split(".").reverse().join(" ").replaceAll("_", " ");
  return IRREGULAR[action] ?? words.charAt(0).toUpperCase() + words.slice(1);
}
