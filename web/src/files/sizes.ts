/** The server's limits, so that a file over one is refused before it travels. */
export const MAX_UPLOAD_BYTES = 25_000_000;
export const MAX_DOWNLOAD_BYTES = 100_000_000;

const UNITS = ["B", "KB", "MB", "GB", "TB"];

export function formatSize(bytes: number) {
  const rounded = Number(bytes.toPrecision(3));
  const power = Math.max(
    UNITS.findLastIndex((_, power) => rounded >= 1000 ** power),
    0,
  );
  return `${(rounded / 1000 ** power).toLocaleString(undefined, { maximumFractionDigits: 1 })} ${UNITS[power]}`;
}
