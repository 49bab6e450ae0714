export function CapabilitiesPage() {
  return null;
}
