import { Shield, ShieldCheck, Zap } from "lucide-react";

export const GUARDS = [
  { value: "safe", label: "Safe", icon: ShieldCheck, hint: "Asks before every change." },
  {
    value: "balanced",
    label: "Balanced",
    icon: Shield,
    hint: "Works freely in the workspace, and asks before leaving it.",
  },
  {
    value: "auto",
    label: "Auto",
    icon: Zap,
    hint: "Never asks for approval. What is beyond its access is refused.",
  },
] as const;
