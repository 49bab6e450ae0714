import { Link } from "@tanstack/react-router";
import type { Capabilities } from "@/api/schema";
import { Row, Section } from "@/settings/parts";
import { linkToAgent } from "@/shell/places";
import { Badge } from "@/ui/Badge";
import { buttonClass } from "@/ui/Button";

export function PermissionsSummary({ capabilities: { agent, permissions } }: { capabilities: Capabilities }) {
  const link = (
    <Link {...linkToAgent(agent.id, undefined, "config")} hash="permissions" className={buttonClass()}>
      {agent.can.includes("edit") ? "Change in Config" : "See in Config"}
    </Link>
  );
  return (
    <Section title="Permissions" description="One that is off keeps its tools off." action={link}>
      <ul className="divide-y">
        {permissions.map(({ permission, label, on, tools }) => (
          <Row key={permission} title={label} facts={tools}>
            <Badge tone={on ? "success" : "neutral"}>{on ? "On" : "Off"}</Badge>
          </Row>
        ))}
      </ul>
    </Section>
  );
}
