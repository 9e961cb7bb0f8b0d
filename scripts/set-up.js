// Lets `npm start` and `npm test` work on a fresh clone. Installing builds too, through `prepare`.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

const [script = "build"] = process.argv.slice(2);
const command = existsSync("node_modules/.package-lock.json") ? `npm run --silent ${script}` : "npm ci --include=dev";
execSync(command, { stdio: ["ignore", process.stderr, process.stderr] });
