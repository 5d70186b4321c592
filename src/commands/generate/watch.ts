import { once } from "node:events";
import { relative, resolve, sep } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { watch, type FSWatcher } from "chokidar";
import { isInside } from "../../base/inside.js";
import { KilnError } from "../../compiler/diagnostics/diagnostic.js";
import { isUrl } from "../../compiler/input/url.js";
import { generateProject, type GenerateOptions, type GenerateReport } from "./generate.js";

export interface WatchOptions extends GenerateOptions {
  signal: AbortSignal;
  /** Called after the first run, and after each that wrote something or ended differently. */
  onOutcome: (outcome: GenerateReport | KilnError) => void;
  /** How often a source that is a URL is fetched again. */
  pollMs?: number;
}

/** Editors save in several steps. */
const SETTLE_MS = 100;
const BUILD_OUTPUT = /^(?:\..+|node_modules|target|build|out)$/;

/** Regenerates whenever the manifest or the source changes, until `signal` aborts. */
export async function watchProject(root: string, options: WatchOptions): Promise<void> {
  const { signal, onOutcome, pollMs = 3000 } = options;
  let watcher: FSWatcher | undefined;
  let watched = new Set<string>();
  let changed = new AbortController();
  let lastNews: string | undefined;
  const wake = (): void => changed.abort();
  signal.addEventListener("abort", wake);
  try {
    while (!signal.aborted) {
      changed = new AbortController();
      const inputs = new Set<string>();
      const onInput = (input: string): void => void inputs.add(input);
      const outcome = await generateProject(root, { ...options, onInput }).catch(
        (error: unknown) => {
          if (error instanceof KilnError) return error;
          throw error;
        },
      );
      const news = outcomeKey(outcome);
      const hasFailed = outcome instanceof KilnError;
      if (news !== lastNews || (!hasFailed && outcome.status === "written")) onOutcome(outcome);
      lastNews = news;

      // A run that fails may stop before it learns of every input.
      if (hasFailed) for (const input of watched) inputs.add(input);
      if (inputs.size !== watched.size || [...inputs].some((input) => !watched.has(input))) {
        watched = inputs;
        await watcher?.close();
        const paths = [...inputs].filter((input) => !isUrl(input));
        watcher = await watchFiles(root, paths, wake);
        // Run again, in case something changed before the watcher was ready.
        continue;
      }
      const poll = [...inputs].some(isUrl) ? setTimeout(wake, pollMs) : undefined;
      if (!changed.signal.aborted) await once(changed.signal, "abort");
      clearTimeout(poll);
      await sleep(SETTLE_MS);
    }
  } finally {
    signal.removeEventListener("abort", wake);
    await watcher?.close();
  }
}

/** Two runs that wrote nothing and have the same key are reported only once. */
function outcomeKey(outcome: GenerateReport | KilnError): string {
  if (outcome instanceof KilnError) return JSON.stringify(outcome.diagnostics);
  const pending = outcome.status === "stale" ? [outcome.files, outcome.changes, outcome.diff] : [];
  return JSON.stringify([outcome.ok, outcome.unassigned, pending]);
}

async function watchFiles(root: string, paths: string[], onChange: () => void): Promise<FSWatcher> {
  // A folder of Java source may hold build output, and the project itself.
  const isNoise = (path: string): boolean => {
    if (paths.some((input) => isInside(resolve(path), input))) return false;
    const folder = paths.find((input) => isInside(input, resolve(path)));
    if (folder === undefined) return false;
    const parts = relative(folder, path).split(sep);
    const outsideSource = parts.includes("src") ? parts.slice(0, parts.indexOf("src")) : parts;
    const isOurs = !isInside(resolve(root), folder) && isInside(resolve(root), resolve(path));
    return isOurs || outsideSource.some((part) => BUILD_OUTPUT.test(part));
  };
  const watcher = watch(paths, {
    ignoreInitial: true,
    ignorePermissionErrors: true,
    ignored: isNoise,
  });
  watcher.on("all", onChange);
  await once(watcher, "ready");
  return watcher;
}
