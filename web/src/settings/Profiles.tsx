export function Profiles() {
  return null;
}
