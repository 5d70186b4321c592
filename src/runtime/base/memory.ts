// What may be large follows from the memory that there is, and large work takes turns.

export const MIB = 2 ** 20;

export interface MemoryLimits {
  /** Of one reply, after decompression. Its copies, and jq's, take about fifteen times as much. */
  replyBytes: number;
  /** The objects and lists in one reply, each of which takes far more memory than its brackets. */
  containers: number;
  /** Of one spreadsheet, counted over each sheet's rectangle, since every row gets every column. */
  cells: number;
  /** The XML of one workbook. */
  unpackedBytes: number;
  /** What a thread that runs jq or reads a workbook may take. */
  threadBytes: number;
  threads: number;
  /** The data that other calls may hold while one takes more. */
  sharedBytes: number;
}

let measure = (): number => Infinity;
let limits: MemoryLimits | undefined;

/** Each platform says how to find its memory. That is asked when a limit is first needed. */
export function measureMemoryWith(bytes: () => number): void {
  [measure, limits] = [bytes, undefined];
}

export function memoryLimits(): MemoryLimits {
  if (limits) return limits;
  const total = measure();
  const share = (divisor: number, most: number): number =>
    Math.min(Math.floor(total / divisor), most);
  return (limits = {
    replyBytes: share(24, 32 * MIB),
    containers: share(400, Infinity),
    cells: Math.min(Math.floor(total / (64 * MIB)) * 100_000, 3_000_000),
    unpackedBytes: share(14, 128 * MIB),
    threadBytes: share(3, 1024 * MIB),
    threads: Math.max(share(128 * MIB, 8), 2),
    sharedBytes: share(128, 8 * MIB),
  });
}

export const inMiB = (bytes: number): string => `${Math.floor(bytes / MIB)} MB`;

/** Lets other calls run, between the steps of long work. */
export const pause = (): Promise<void> => new Promise((resume) => setTimeout(resume));

/** Counts more data against a call. Where that has to wait, it gives a promise, which never rejects. */
export type Hold = (bytes: number) => Promise<void> | undefined;

/** A call that stays under this never waits. */
const FREE_BYTES = MIB / 4;
/** A call that takes nothing for this long waits for something else, such as its user, and holds up no other. */
const IDLE_MS = 60_000;

/** The leases that are past the free bytes, oldest first. */
const leases = new Set<Lease>();

/**
 * One call's part of the budget, which it keeps until it ends. The oldest lease never waits, so
 * there is no deadlock among calls that each need more, as they do for a further page.
 */
export class Lease {
  #held = 0;
  readonly #waiting: { bytes: number; resume: () => void }[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isReleased = false;

  readonly hold: Hold = (bytes) => {
    if (this.#isReleased) return undefined;
    if (this.#held + bytes <= FREE_BYTES) return void (this.#held += bytes);
    leases.add(this);
    if (this.#waiting.length === 0 && this.#mayGrow()) {
      this.#grow(bytes);
      return undefined;
    }
    clearTimeout(this.#timer);
    return new Promise((resume) => this.#waiting.push({ bytes, resume }));
  };

  release(): void {
    this.#isReleased = true;
    for (const { resume } of this.#waiting.splice(0)) resume();
    this.#leave();
  }

  #leave(): void {
    clearTimeout(this.#timer);
    if (!leases.delete(this)) return;
    for (const lease of leases) {
      if (!lease.#mayGrow()) continue;
      for (const { bytes, resume } of lease.#waiting.splice(0)) {
        lease.#grow(bytes);
        resume();
      }
    }
  }

  #mayGrow(): boolean {
    const [oldest] = leases;
    let others = -this.#held;
    for (const lease of leases) others += lease.#held;
    return this === oldest || others <= memoryLimits().sharedBytes;
  }

  #grow(bytes: number): void {
    this.#held += bytes;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#leave(), IDLE_MS);
  }
}
