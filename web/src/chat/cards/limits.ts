/** How much a row shows until it is expanded. An approval always shows everything. */

export const MESSAGE_LINES = 14;
export const OUTPUT_LINES = 5;
export const DIFF_LINES = 16;
export const FILES_SHOWN = 5;
