export function QuickAssign(_: { task: string }) {
  return null;
}
