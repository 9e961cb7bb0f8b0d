/** The tests' naive explorer as a command: `node bench/naive.js <engine> <size>`. */
import { createJiti } from "jiti";
import spec from "./specs/hard-on-tables.js";

const { exploreNaively } = await createJiti(import.meta.url).import("../test/oracle/naive/explore.ts");
const [engine, size] = process.argv.slice(2);
console.log(exploreNaively(spec.model({ params: { size: Number(size) }, engine: spec.engines[engine] })).states);
