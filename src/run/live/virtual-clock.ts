/** Every way to ask the time gives the running node's own clock. */
import os from "node:os";
import { install, timers as fakeable } from "@sinonjs/fake-timers";
import { stage, standIn } from "./stage.js";

const FIRST_START = Date.UTC(2030, 0, 1);

export function installVirtualClock(): void {
  const toFake = (["Date", "Temporal", "hrtime"] as const).filter((name) => name in fakeable);
  const clock = install({ now: FIRST_START, toFake });
  Object.defineProperty(clock, "now", { get: () => FIRST_START + (stage.node?.readClock() ?? 0) });
  Object.defineProperty(performance, "timeOrigin", { value: FIRST_START });
  standIn(performance, "now", (node) => node.readClock());
  for (const owner of [process, os]) standIn(owner, "uptime", (node) => node.readClock() / 1000);
  formatTheVirtualPresent();
}

/** In place, so that a formatter which a module has made as it loaded does so too. */
function formatTheVirtualPresent(): void {
  const { prototype } = Intl.DateTimeFormat;
  const boundFormat = Object.getOwnPropertyDescriptor(prototype, "format")?.get;
  standIn(prototype, "formatToParts", (_, [date = Date.now()], real) => real(date));
  Object.defineProperty(prototype, "format", {
    get(this: Intl.DateTimeFormat) {
      return (date: unknown = Date.now()): string => boundFormat?.call(this)(date);
    },
  });
}
