import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { everyrun, inTurn, ROOT, scratch, timed } from "../measure.js";
import { heading, row, time, whole } from "../table.js";

/** Between them these have every network, fault and kind of property, at sizes that no target names. */
const VARIATIONS = [
  "leader-election --set terms=3 --set network=unordered",
  "leader-election --set nodes=4 --set network=duplicating",
  "leader-election --set terms=3 --set drops=2",
  "leader-election --set nodes=6 --set terms=1",
  "two-phase-commit --set managers=14",
  "paxos --set acceptors=4 --set ballots=3",
  "lamport-mutex --set maxClock=8",
  "valkey-election --scenario stale-nack --set timeouts=true --set crashes=1",
  "valkey-election --scenario stale-nack --set primaries=4 --set timeouts=true",
  "redis-subreplica --scenario loss-and-pings",
];

/** A new project with the package laid into it as `npm install` would. */
function installedProject() {
  const project = join(scratch, "project");
  const home = join(project, "node_modules/everyrun");
  mkdirSync(home, { recursive: true });
  const packed = execFileSync("npm", ["pack", "--silent", "--ignore-scripts", "--pack-destination", scratch], {
    cwd: ROOT,
  });
  execFileSync("tar", ["xzf", join(scratch, String(packed).trim()), "--strip-components=1", "-C", home]);
  for (const name of readdirSync(join(ROOT, "node_modules"))) {
    if (!name.startsWith(".")) symlinkSync(join(ROOT, "node_modules", name), join(project, "node_modules", name));
  }
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  writeFileSync(
    join(project, "api.js"),
    'import { verify } from "everyrun"; process.exitCode = (await verify(process.argv[2])).ok ? 0 : 1;',
  );
  writeFileSync(
    join(project, "specs.test.js"),
    'import { testSpecs } from "everyrun/vitest"; await testSpecs(process.env.SPEC);',
  );
  const main = join(home, "dist/src/cli/main.js");
  execFileSync(process.execPath, [main, "init"], { cwd: project });
  return { cwd: project, main };
}

export default function interfaces(rounds) {
  const project = installedProject();
  heading("Small specs, from the installed CLI", "Command", "States", "Time");
  for (const command of [
    "check leader-election --set terms=1 --no-symmetry",
    "check two-phase-commit --set managers=3",
    "check specs",
  ]) {
    const [measured] = inTurn([() => everyrun(command, project)], 3 * rounds);
    row(command, whole(measured.run.states), time(measured));
  }

  heading("Verifying each shipped spec", "Spec", "Runs", "States", "CLI", "API", "vitest");
  for (const spec of readdirSync(join(ROOT, "specs"))) {
    const vitest = () =>
      timed(process.execPath, ["node_modules/vitest/vitest.mjs", "run"], { ...project, env: { SPEC: spec } });
    const all = inTurn(
      [() => everyrun(`verify ${spec}`, project), () => timed(process.execPath, ["api.js", spec], project), vitest],
      1,
    );
    row(spec, all[0].runs.length, whole(all[0].runs.reduce((sum, run) => sum + run.states, 0)), ...all.map(time));
  }
  const everything = everyrun("verify");
  row(
    "all, as `npm start`",
    everything.runs.length,
    whole(everything.runs.reduce((sum, run) => sum + run.states, 0)),
    time(everything),
    "",
    "",
  );

  heading("Other sizes, with the default options", "Work", "States or classes", "Transitions", "Time");
  for (const work of VARIATIONS) {
    const measured = everyrun(`check ${work}`);
    row(work, whole(measured.run.states), whole(measured.run.transitions), time(measured));
  }
}
