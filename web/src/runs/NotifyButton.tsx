import { useMutation } from "@tanstack/react-query";
import { Bell, BellRing } from "lucide-react";
import { CAN_NOTIFY, useNotifying } from "@/shell/notifying";
import { useSession } from "@/shell/session";
import { IconButton } from "@/ui/Button";

const PROMISE =
  "You will hear when something needs you or a run of yours ends, while Workyard is open in a tab.";

/** A first notification shows the person where they appear, and shows us that they do. */
async function tryNotifying() {
  if (!CAN_NOTIFY)
    throw new Error("This browser offers no notifications here. They need HTTPS or localhost.");
  if ((await Notification.requestPermission()) !== "granted")
    throw new Error("This browser blocks notifications from Workyard. Allow them in its site settings.");
  try {
    new Notification("Notifications are on", { body: PROMISE });
  } catch {
    throw new Error("This browser does not let a page show notifications.");
  }
}

export function NotifyButton() {
  const [on, set] = useNotifying(useSession().me.person.id);
  const turnOn = useMutation({ mutationFn: tryNotifying, onSuccess: () => set(true) });
  return (
    <IconButton
      icon={on ? BellRing : Bell}
      label="Notify me of decisions and finished runs"
      aria-pressed={on}
      onClick={() => (on ? set(false) : turnOn.mutate())}
    />
  );
}
