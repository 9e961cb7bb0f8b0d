/** Two ways for an application to keep a Yjs document in step with its peers. Neither knows of any checker. */
import { applyUpdate, type Doc } from "yjs";

/** Publishes each local change, and returns the function that takes in a peer's. */
export type Sync = (doc: Doc, publish: (update: Uint8Array) => void) => (update: Uint8Array) => void;

export const syncByOrigin: Sync = (doc, publish) => {
  doc.on("update", (update: Uint8Array, origin: unknown) => {
    if (origin !== "peer") publish(update);
  });
  return (update) => applyUpdate(doc, update, "peer");
};

/** The bug: an update that comes too early is put aside with no event, so the flag swallows the next local change. */
export const syncByFlag: Sync = (doc, publish) => {
  let isEcho = false;
  doc.on("update", (update: Uint8Array) => {
    if (!isEcho) publish(update);
    isEcho = false;
  });
  return (update) => {
    isEcho = true;
    applyUpdate(doc, update);
  };
};
