// Preloaded into a Node process and its children. Each appends its peak memory, in KiB, to a file.
const { appendFileSync, readFileSync } = require("node:fs");
const { isMainThread } = require("node:worker_threads");

function peakKiB() {
  if (process.platform !== "linux") return process.resourceUsage().maxRSS;
  // On Linux, maxRSS starts from the size of the parent.
  return /VmHWM:\s+(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1];
}

if (isMainThread) {
  process.on("exit", () => appendFileSync(process.env.MEMORY_RECORD, `${peakKiB()}\n`));
}
