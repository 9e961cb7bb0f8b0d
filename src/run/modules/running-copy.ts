/** What a spec gets for "everyrun". The API is built on the loader, so the entry point puts it here. */
export const runningCopy: { exports?: object } = {};
