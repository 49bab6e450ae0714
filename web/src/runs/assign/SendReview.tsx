import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import { counted } from "@/chat/words";
import { Checkbox } from "@/ui/Field";

type SendReviewProps = { run: string; value: boolean; onChange: (value: boolean) => void };

/** Absent where the run is known to have nothing left to send. */
export function SendReview({ run, value, onChange }: SendReviewProps) {
  const review = useQuery({
    queryKey: ["runs", "review to send", run],
    queryFn: () => unwrap(api.GET("/api/v1/runs/{run}/review", { params: { path: { run } } })),
  });
  const unsent = (noun: string, remarks: { sent_to: string | null }[] = []) => {
    const count = remarks.filter(({ sent_to }) => !sent_to).length;
    return count ? [counted(count, noun)] : [];
  };
  const parts = [
    ...unsent("comment", review.data?.comments),
    ...unsent("rejected change", review.data?.rejections),
  ];
  if (parts.length === 0 && !review.isError) return null;
  return (
    <Checkbox
      label="Send its review"
      hint={parts.join(" and ")}
      checked={value}
      onChange={({ target }) => onChange(target.checked)}
    />
  );
}
