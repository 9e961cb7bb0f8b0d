import { pair, testForms } from "./loaders.js";

const LATER = /left work for later|set\w+\(\) was called/;
const step = (gives, run, top = "") => ({ top, model: pair({ run: `me.n++; ${run}` }), gives });

testForms({
  "a timer is refused": step(LATER, "setTimeout(() => { throw new Error('it fired'); }, 1)"),
  "an imported timer is refused, and cancelled": step(
    LATER,
    "repeat(() => { throw new Error('it fired'); }, 1)",
    'import { setInterval as repeat } from "node:timers";',
  ),
  "a timer's promise is refused": step(
    LATER,
    "sleep(1)",
    'import { setTimeout as sleep } from "node:timers/promises";',
  ),
  "nextTick is refused": step(LATER, "process.nextTick(() => { throw new Error('it ran'); })"),
  "a microtask is refused": step(LATER, "queueMicrotask(() => {})"),
  "a promise is refused": step(LATER, "Promise.resolve().then(() => { throw new Error('it ran'); })"),
  "an async helper is refused": step(LATER, "save(me)", "async function save(me) { await 0; me.n = 9; }"),
  "a returned thenable is refused": step(/is async/, "return { then() {} }"),
  "a callback of input is refused": step(LATER, "stat('.', () => {})", 'import { stat } from "node:fs";'),
  "a caught refusal is still one": step(/Math\.random\(\) was called/, "try { Math.random(); } catch {}"),
  "so is one that ends in a cut": {
    model: `return machine({ init: { n: 0 } })
      .action("step", { run(_, __, { cut }) { try { Math.random(); } catch { cut("none"); } } })
      .properties({ small: always(({ n }) => n < 9) });`,
    gives: /Math\.random\(\) was called/,
  },
  "imported randomness is refused": step(/randomUUID\(\)/, "randomUUID()", 'import { randomUUID } from "node:crypto";'),
  "web randomness is refused": step(/getRandomValues\(\)/, "crypto.getRandomValues(new Uint8Array(1))"),
  "a captured Math.random is refused": step(/Math\.random\(\)/, "random()", "const { random } = Math;"),
  "a clock among the options is refused": step(/Date\.now\(\)/, "options.now()", "const options = { now: Date.now };"),
  "a bound clock is refused": step(/performance\.now\(\)/, "now()", "const now = performance.now.bind(performance);"),
  "the uptime is refused": step(/process\.uptime\(\)/, "process.uptime()"),
  "the machine's uptime is refused": step(/os\.uptime\(\)/, "uptime()", 'import { uptime } from "node:os";'),
  "the use of memory is refused": step(/memoryUsage\(\)/, "process.memoryUsage()"),
  "so are the heap's statistics": step(/getHeapStatistics\(\)/, "v8.getHeapStatistics()", 'import v8 from "node:v8";'),
  "formatting the present is refused": step(/through Intl/, "new Intl.DateTimeFormat().format()"),
  "an event's time is refused": step(/an event's timeStamp/, "new Event('tick').timeStamp"),
  "an event is allowed": step(/^holds/, "new EventTarget().dispatchEvent(new Event('tick'))"),
  "the process's own timing is refused": step(/nodeTiming/, "performance.nodeTiming.duration"),
  "a performance mark's time is refused": step(/performance entry/, "new PerformanceMark('now').startTime"),
  "calling Date is refused": step(/through Date/, "Date(0)"),
  "so is a date's constructor": step(/through Date/, "new (new Date(0).constructor)()"),
  "a date's constructor is Date": step(/^holds/, "if (new Date(0).constructor !== Date) throw new Error('another')"),
  "reading a file is refused": step(/existsSync\(\)/, "existsSync('.')", 'import { existsSync } from "node:fs";'),
  "running a program is refused": step(
    /execSync\(\)/,
    "execSync('true')",
    'import { execSync } from "node:child_process";',
  ),
  "printing is allowed": step(
    /^holds/,
    "console.log(''); log(''); process.stdout.write('')",
    "const { log } = console;",
  ),
  "a given date is allowed": step(/^holds/, "new Intl.DateTimeFormat().format(new Date(0))"),
  "compressing is allowed": step(/^holds/, "gzipSync(self)", 'import { gzipSync } from "node:zlib";'),
  "a file may be read to build the model": {
    top: 'import { existsSync } from "node:fs";',
    model: `existsSync("."); ${pair({})}`,
    gives: /^holds/,
  },
});
