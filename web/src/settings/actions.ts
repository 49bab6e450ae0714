/** Those for which "thing.done" does not turn into "Done thing". */
const IRREGULAR: Record<string, string> = {
  "computer.declined": "Declined to pair",
  "computer.wrong_code": "Typed a wrong pairing code",
  "decision.always": "Always allowed a call in",
  "decision.answered": "Answered a question in",
  "decision.approved": "Approved a call in",
  "decision.denied": "Denied a call in",
  "git_token.removed": "Removed Git token",
  "git_token.stored": "Stored Git token",
  "grants.changed": "Changed tool grants of",
  "hosted_key.created": "Created MCP key",
  "hosted_key.revoked": "Revoked MCP key",
  "hosted_tool.called": "Called",
  "hosted_tools.changed": "Changed hosted tools of",
  "member.role_changed": "Changed role",
  "password.reset_offered": "Made a password reset link",
  "person.renamed": "Changed their name",
  "platform.changed": "Changed setting",
  "run.change_rejected": "Rejected a change to",
  "run.change_restored": "Restored a change to",
  "session.ended": "Signed out",
  "session.started": "Signed in",
  "turn.undone": "Undid changes in",
  "workflow.run": "Ran workflow",
  "workflow.secret_created": "Made a webhook secret for",
  "workflow.taken_over": "Took over workflow",
};

/** An action of the audit trail, in words. */
export function describeAction(action: string) {
  const words = action.split(".").reverse().join(" ").replaceAll("_", " ").replace("mcp", "MCP");
  return IRREGULAR[action] ?? words.charAt(0).toUpperCase() + words.slice(1);
}
