/** The server's limits, so that what is over one is stopped before it travels. */
export const MAX_TITLE_CHARS = 200;
export const MAX_SEARCH_CHARS = 200;
export const MAX_PAGE_CHARS = 100_000;
export const MAX_ATTACHMENT_BYTES = 25_000_000;
