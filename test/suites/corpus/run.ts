import { relative, resolve } from "node:path";
import { checkSpec } from "./check-spec.js";
import { findSpecs } from "./find-specs.js";

/** One more than two cores, so that a process which is starting leaves none idle. */
const WORKERS = 3;

const roots = process.argv.slice(2).map((root) => resolve(process.env.INIT_CWD ?? ".", root));
const queue = roots.flatMap(findSpecs);
if (queue.length === 0) {
  console.error(
    "No spec with operations was found. Usage: npm run test:corpus -- <folder or spec>...",
  );
  process.exit(2);
}

let passed = 0;
let failed = 0;

async function work(): Promise<void> {
  for (let spec = queue.shift(); spec; spec = queue.shift()) {
    const name = relative(process.cwd(), spec.path);
    const started = performance.now();
    try {
      const outcome = await checkSpec(spec.path, spec.operations);
      console.log(
        `ok    ${name}: ${outcome}, ${((performance.now() - started) / 1000).toFixed(1)} s`,
      );
      passed++;
    } catch (error) {
      console.log(`FAIL  ${name}\n${(error as Error).message}\n`);
      failed++;
    }
  }
}

await Promise.all(Array.from({ length: WORKERS }, work));
console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
