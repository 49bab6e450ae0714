import { useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { workspacesQuery } from "@/files/queries";
import { Select } from "@/ui/Select";

/** Which workspace's skills are listed. It is absent while there is only the default one. */
export function WorkspaceChooser({ agent, workspace = "" }: { agent: string; workspace?: string }) {
  const navigate = useNavigate();
  const { data = [] } = useQuery(workspacesQuery(agent));
  const others = data.filter((each) => !each.default || each.id === workspace);
  const options = [
    { value: "", label: "Default workspace" },
    ...others.map(({ id, name }) => ({ value: id, label: `Workspace: ${name}` })),
  ];
  if (!options.some(({ value }) => value === workspace))
    options.push({ value: workspace, label: "The linked workspace" });
  if (options.length === 1) return null;
  return (
    <Select
      aria-label="Workspace whose skills are listed"
      title="Workspace whose skills are listed"
      value={workspace}
      options={options}
      onChange={(id) => navigate({ to: ".", search: { workspace: id || undefined }, replace: true })}
      className="w-40 @lg:w-56"
    />
  );
}
