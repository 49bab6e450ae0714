export function GitSignIn() {
  return null;
}
