import { Link, useNavigate, useParams } from "@tanstack/react-router";
import type { ComponentType } from "react";
import { Agents } from "@/agents/Agents";
import { Computers } from "@/computers/Computers";
import { Engines } from "@/engines/Engines";
import { Servers } from "@/mcp/Servers";
import { Packages } from "@/packages/Packages";
import { Missing } from "@/shell/Missing";
import { useSession } from "@/shell/session";
import { Select } from "@/ui/Select";
import { Widget } from "@/ui/Widget";
import { Account } from "./Account";
import { PlatformAudit, ProjectAudit } from "./Audit";
import { GitSignIn } from "./GitSignIn";
import { Grants } from "./Grants";
import { NetworkList } from "./NetworkList";
import { Platform } from "./Platform";
import { Profiles } from "./Profiles";
import { Project } from "./Project";
import { PersonalKeys, Providers } from "./Providers";
import { type SettingsPage, useSettingsPages } from "./pages";
import { Rules } from "./Rules";
import { Spending } from "./Spending";
import { Tokens } from "./Tokens";
import { Usage } from "./Usage";
import { Webhook } from "./Webhook";
import { WebSearch } from "./WebSearch";

const CONTENTS: Record<SettingsPage["section"], ComponentType> = {
  account: Account,
  tokens: Tokens,
  keys: PersonalKeys,
  engines: Engines,
  git: GitSignIn,
  computers: Computers,
  profiles: Profiles,
  rules: Rules,
  project: Project,
  agents: Agents,
  packages: Packages,
  mcp: Servers,
  grants: Grants,
  network: NetworkList,
  usage: Usage,
  spending: Spending,
  webhook: Webhook,
  "project-audit": ProjectAudit,
  providers: Providers,
  search: WebSearch,
  platform: Platform,
  "platform-audit": PlatformAudit,
};

export function Settings() {
  const { section } = useParams({ strict: false });
  const { project } = useSession();
  const navigate = useNavigate();
  const pages = useSettingsPages();
  const page = pages.find((page) => page.section === section);
  if (!page) return <Missing what="page" />;
  const Content = CONTENTS[page.section];
  const picker = (
    <Select
      aria-label="Page"
      value={page.section}
      onChange={(section) => navigate({ to: "/settings/$section", params: { section } })}
      options={pages.map(({ section, label, group }) => ({ value: section, label, group }))}
      className="@2xl:hidden"
    />
  );
  return (
    <Widget label="Settings" header={<h1 className="font-medium">Settings</h1>} actions={picker}>
      <title>{`${page.label} · Workyard`}</title>
      <div className="flex min-h-0 flex-1">
        <Pages pages={pages} />
        <div
          key={`${project.id} ${section}`}
          // biome-ignore lint/a11y/noNoninteractiveTabindex: so that keys can scroll it.
          tabIndex={0}
          className="flex-1 overflow-y-auto p-4 -outline-offset-2 @2xl:p-8"
        >
          <div className="mx-auto max-w-2xl space-y-8">
            <Content />
          </div>
        </div>
      </div>
    </Widget>
  );
}

function Pages({ pages }: { pages: SettingsPage[] }) {
  return (
    <nav
      aria-label="Settings"
      className="w-56 shrink-0 space-y-3 overflow-y-auto border-r p-2 @max-2xl:hidden"
    >
      {[...Map.groupBy(pages, ({ group }) => group)].map(([group, pages]) => (
        <div key={group} className="space-y-0.5">
          <p className="px-2 py-1 text-muted text-xs">{group}</p>
          {pages.map(({ section, label, icon: Icon }) => (
            <Link
              key={section}
              to="/settings/$section"
              params={{ section }}
              className="flex h-8 items-center gap-2 rounded-md px-2 hover:bg-hover aria-[current=page]:bg-selected aria-[current=page]:font-medium"
            >
              <Icon className="text-muted" />
              {label}
            </Link>
          ))}
        </div>
      ))}
    </nav>
  );
}
