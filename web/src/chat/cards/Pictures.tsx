import { clsx } from "clsx";
import type { Image } from "@/api/schema";

/** Their height is fixed, so that a row does not grow as they are decoded. */
export function Pictures({ images, className }: { images: Image[]; className?: string }) {
  if (images.length === 0) return null;
  return (
    <div className={clsx("flex flex-wrap gap-2", className)}>
      {images.map(({ media_type, base64 }, index) => (
        <img
          // biome-ignore lint/suspicious/noArrayIndexKey: they have only their order
          key={index}
          src={`data:${media_type};base64,${base64}`}
          alt={`Attachment ${index + 1}`}
          className="h-40 max-w-full rounded-md border object-scale-down"
        />
      ))}
    </div>
  );
}
