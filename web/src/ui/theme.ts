import { Monitor, Moon, Sun } from "lucide-react";
import { readStored, useStored } from "./stored";

export const THEMES = [
  { value: "system", label: "System", icon: Monitor },
  { value: "light", label: "Light", icon: Sun },
  { value: "dark", label: "Dark", icon: Moon },
] as const;

export function useTheme() {
  const [theme, setTheme] = useStored("theme");
  return [theme ?? "system", setTheme] as const;
}

export function followSavedTheme() {
  const apply = () => {
    document.documentElement.dataset.theme = readStored("theme") ?? "system";
  };
  apply();
  addEventListener("storage", apply);
}
