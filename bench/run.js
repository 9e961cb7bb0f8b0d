/** `npm run bench -- [section...] [--rounds n]`. See docs/performance.md. */
import { cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";

const USUAL = [
  "spin",
  "symmetry",
  "symbolic",
  "scale",
  "naive",
  "liveness",
  "simulation",
  "deep-bugs",
  "interfaces",
  "explorer",
  "lease",
  "live",
];
const SECTIONS = [...USUAL, "systems", "symbolic-long", "raft-reach", "disk", "disk-long", "queue"];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: "string", default: "3" } },
});
const rounds = Number(values.rounds);
if (positionals.some((name) => !SECTIONS.includes(name)) || !Number.isInteger(rounds) || rounds < 1) {
  console.error(`Usage: npm run bench -- [${SECTIONS.join("|")}]... [--rounds n]`);
  process.exit(2);
}

console.log(`${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`);
for (const section of positionals.length > 0 ? positionals : USUAL) {
  await (await import(`./sections/${section}.js`)).default(rounds);
}
