import { Writable } from "node:stream";
import { format } from "node:util";
import { logScope } from "../base/log-scope.js";
import { type LogDestination, LogWriter, type Logger, createLogger } from "../base/logger.js";
import { readSecrets } from "../base/settings.js";
import { MaskingPolicy } from "../features/masking/policy.js";

const FLUSH_TIMEOUT_MS = 1000;
/** EX_IOERR. With stderr unread, the status is the only place left to say so. */
const LOGS_LOST_STATUS = 74;

const CONSOLE_LEVELS = {
  debug: "debug",
  log: "info",
  info: "info",
  warn: "warn",
  error: "error",
} as const;

export interface StandardOutput {
  /** The real streams. */
  stdout: Writable;
  stderr: LogDestination;
  log(): Logger;
  /** Replaces the logger used while the settings were still unknown. */
  useLogger(log: Logger): void;
  /** Ends the process once what was written has left it. */
  exit(status: number): Promise<never>;
}

/** Turns whatever else the process prints, warns of or dies of into JSON lines on stderr. */
export function captureOutput(): StandardOutput {
  const writeOut = process.stdout.write.bind(process.stdout);
  const stderr = new LogStream(process.stderr);
  const stdout = new Writable({
    decodeStrings: false,
    write: (chunk: string, _encoding, done) => void writeOut(chunk, done),
  });
  // The transport waits on this stream once for each reply that a slow reader has not yet taken.
  stdout.setMaxListeners(0);
  // A failed write is reported through its callback. A reader that has left is no reason to crash.
  for (const stream of [process.stdout, process.stderr, stdout]) stream.on("error", () => {});

  let logger = createLogger(new LogWriter(stderr, "info"), (fields) =>
    new MaskingPolicy({}, readSecrets(process.env)).masker("log").mask(fields),
  );
  const log = (): Logger => logScope.getStore() ?? logger;

  async function exit(status: number): Promise<never> {
    const flushed = Promise.all([new Promise((done) => stdout.write("", done)), stderr.flush()]);
    await Promise.race([flushed, new Promise((done) => setTimeout(done, FLUSH_TIMEOUT_MS))]);
    process.exit(status === 0 && !stderr.isWhole ? LOGS_LOST_STATUS : status);
  }

  divert(process.stdout, (text) => log().info({ source: "stdout" }, text));
  divert(process.stderr, (text) => log().warn({ source: "stderr" }, text));
  for (const [method, level] of Object.entries(CONSOLE_LEVELS)) {
    console[method as keyof typeof CONSOLE_LEVELS] = (...values: unknown[]): void =>
      log()[level]({ source: "console" }, format(...values));
  }

  process.removeAllListeners("warning");
  process.on("warning", (warning) => log().warn({ warning: warning.name }, warning.message));
  // A promise that a handler forgot is its own fault alone: other calls go on.
  process.on("unhandledRejection", (err) => log().error({ err }, "Unhandled rejection"));
  process.on("uncaughtException", (err) => {
    log().fatal({ err }, "Uncaught exception");
    void exit(1);
  });

  return { stdout, stderr, log, useLogger: (next) => void (logger = next), exit };
}

function divert(stream: NodeJS.WriteStream, print: (text: string) => void): void {
  stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    const text = Buffer.from(chunk).toString().trimEnd();
    if (text) print(text);
    const done = rest.at(-1);
    if (typeof done === "function") process.nextTick(done);
    return true;
  };
}

const MOST_WAITING_CHARACTERS = 8 * 1024 * 1024;

/** Stderr, for a reader that may stall or leave. What cannot wait in memory is dropped and counted. */
class LogStream implements LogDestination {
  readonly #send: (text: string, done: (error?: Error | null) => void) => void;
  #waiting = 0;
  #unreported = 0;
  #hasLost = false;

  constructor(stream: Writable) {
    this.#send = stream.write.bind(stream);
  }

  /** Whether every line so far has left the process. */
  get isWhole(): boolean {
    return !this.#hasLost && this.#waiting === 0;
  }

  write(line: string): void {
    // Dropping goes on until the backlog has cleared, so that the log has one gap and not many.
    if (this.#unreported > 0 || this.#waiting > MOST_WAITING_CHARACTERS) {
      this.#unreported += 1;
      this.#hasLost = true;
      return;
    }
    const { length } = line;
    this.#waiting += length;
    this.#send(line, (error) => {
      this.#waiting -= length;
      if (error) this.#hasLost = true;
      if (this.#waiting === 0 && this.#unreported > 0) this.#reportLoss();
    });
  }

  async flush(): Promise<void> {
    do await new Promise((done) => this.#send("", done));
    while (this.#waiting > 0);
  }

  #reportLoss(): void {
    const lostLines = this.#unreported;
    this.#unreported = 0;
    const msg = "Log lines were lost, because stderr was not read";
    new LogWriter(this, "error").write("error", { lostLines, msg });
  }
}
