/** What a watched thread and its watchdog share. */

/** The values of `phase[0]`. Only the watchdog goes from `IN_SLICE` to a later one, and then it ends the slice. */
export const BETWEEN_SLICES = 0;
export const IN_SLICE = 1;
export const OUT_OF_TIME = 2;
export const OUT_OF_MEMORY = 3;

export interface WatchdogSetUp {
  /** The `threadId` of the watched thread. */
  readonly watched: number;
  readonly heartbeat: Int32Array;
  readonly phase: Int32Array;
  /** How long one call of user code may take. */
  readonly seconds: number;
  /** One number: by how many bytes the process may grow during one call. */
  readonly bytes: Float64Array;
}
