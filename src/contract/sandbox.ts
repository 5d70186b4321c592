/** What a script asks of the server. `request` and the reply are JSON text. */
export type ScriptHost = (request: string) => Promise<string | undefined>;

export interface Script {
  /** The body of an async TypeScript function. */
  code: string;
  /** Where `Halt` left off. Calls that were answered before are not made again. */
  paused?: unknown;
  /** A call that gets no reply waits. The script pauses once it has nothing else to do. */
  call: ScriptHost;
  /** Called as soon as the script has returned or thrown, so that no further call starts. */
  onEnd(): void;
  limits: { timeoutMs: number; memoryBytes: number; calls: number; dataBytes: number };
  signal: AbortSignal;
}

/** What a script threw. A tool's error keeps the fields of its failure. */
export interface Thrown {
  message: string;
  line?: number;
  failure?: Record<string, unknown>;
}

export type Halt =
  | { status: "returned"; value: unknown; logs: string[] }
  | { status: "threw"; thrown: Thrown; logs: string[] }
  /** `paused` is plain JSON. */
  | { status: "paused"; paused: unknown }
  | { status: "stopped"; limit: "time" | "steps" | "memory" | "calls" | "data" };

/** Runs a model's script apart from the server. It is a module of its own, for its size. */
export type Sandbox = (script: Script) => Promise<Halt>;
