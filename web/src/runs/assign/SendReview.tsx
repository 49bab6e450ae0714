import { useQuery } from "@tanstack/react-query";
import { Checkbox } from "@/ui/Field";
import { reviewQuery, unsentIn } from "../review/queries";

type SendReviewProps = { run: string; value: boolean; onChange: (value: boolean) => void };

/** Absent where the run is known to have nothing left to send. */
export function SendReview({ run, value, onChange }: SendReviewProps) {
  const review = useQuery(reviewQuery(run));
  const unsent = review.data && unsentIn(review.data);
  if (!unsent && !review.isError) return null;
  return (
    <Checkbox
      label="Send its review"
      hint={unsent}
      checked={value}
      onChange={({ target }) => onChange(target.checked)}
    />
  );
}
