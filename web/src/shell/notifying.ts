import { useStored } from "@/ui/stored";

/** Browsers offer notifications, and the lock that picks one tab to show them, only on HTTPS or localhost. */
export const CAN_NOTIFY = "Notification" in window && "locks" in navigator;

/** Whether this person wants notifications in this browser, and it lets them have them. */
export function useNotifying(person: string) {
  const [wanted, store] = useStored(`notify.${person}`);
  const on = wanted !== null && CAN_NOTIFY && Notification.permission === "granted";
  return [on, (on: boolean) => store(on ? "on" : null)] as const;
}
