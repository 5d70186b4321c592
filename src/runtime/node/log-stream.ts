import type { Writable } from "node:stream";
import { type LogDestination, LogWriter } from "../base/logger.js";

const MOST_WAITING_CHARACTERS = 8 * 1024 * 1024;

/** Stderr, for a reader that may stall or leave. What cannot wait in memory is dropped and counted. */
export class LogStream implements LogDestination {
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
