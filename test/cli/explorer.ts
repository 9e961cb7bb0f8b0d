import { once } from "node:events";

/** Starts `everyrun explore` in a project, and resolves once it has printed its address. */
export async function explore(here, line) {
  const running = here.run(`explore ${line}`);
  const failed = running.then(({ output }) => Promise.reject(new Error(`The explorer ended:\n${output}`)));
  const [printed] = await Promise.race([once(running.child.stdout, "data"), failed]);
  return { address: printed.trim(), stop: () => (running.child.kill("SIGINT"), running) };
}
