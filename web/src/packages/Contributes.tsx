import type { PackageContribution, PackageContributions } from "@/api/schema";

const bare = (name: string): PackageContribution => ({ name, description: "" });

export function Contributes({ of }: { of: PackageContributions }) {
  const kinds = {
    Tools: of.tools,
    Skills: of.skills,
    Personas: of.personas,
    Documents: of.documents.map(bare),
    "MCP servers": of.servers.map(bare),
    Widgets: of.widgets.map(({ title }) => bare(title)),
    "Dock entries": of.dock.map(({ title }) => bare(title)),
    "Cards for": of.cards.map(({ tool }) => bare(tool)),
  };
  return (
    <div className="@container space-y-1.5 text-xs wrap-anywhere empty:hidden">
      {Object.entries(kinds).map(
        ([kind, things]) =>
          things.length > 0 && (
            <div key={kind} className="flex gap-x-2 @max-xs:flex-col">
              <p className="w-20 shrink-0 py-0.5 text-muted">{kind}</p>
              <ul aria-label={kind} className="flex min-w-0 flex-wrap items-start gap-1">
                {things.map(({ name, description }, index) => (
                  // biome-ignore lint/suspicious/noArrayIndexKey: two of a package's servers may offer one name
                  <li key={index} title={description} className="rounded bg-hover px-1.5 py-0.5">
                    {name}
                  </li>
                ))}
              </ul>
            </div>
          ),
      )}
      {of.rules && (
        <details>
          <summary className="cursor-pointer text-muted hover:text-ink">Rules for the prompt</summary>
          <p className="mt-1 whitespace-pre-wrap border-l pl-3 text-xs/5">{of.rules}</p>
        </details>
      )}
    </div>
  );
}
