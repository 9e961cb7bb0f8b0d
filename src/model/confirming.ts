const ALWAYS_CONFIRMED = 512;
const CONFIRMED_ONE_IN = 8;

/** Some code's first probes are all confirmed on plain values, and after those one in every few. */
export function isDueToConfirm(probes: number): boolean {
  return probes <= ALWAYS_CONFIRMED || probes % CONFIRMED_ONE_IN === 0;
}
