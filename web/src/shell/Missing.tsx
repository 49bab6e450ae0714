import { Link } from "@tanstack/react-router";
import { Compass } from "lucide-react";
import { buttonClass } from "@/ui/Button";
import { Empty } from "@/ui/States";

export function Missing({ what }: { what: string }) {
  const home = (
    <Link to="/" className={buttonClass()}>
      Go to chat
    </Link>
  );
  return (
    <Empty icon={Compass} title={`There is no such ${what}`} action={home}>
      The link may be out of date, or meant for someone with other access.
    </Empty>
  );
}
