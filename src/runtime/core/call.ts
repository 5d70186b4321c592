import type { Server, ServerContext } from "@modelcontextprotocol/server";
import type { Caller, Identity } from "../base/caller.js";
import type { JsonSchema } from "../../contract/catalog.js";
import type { CapabilityKind } from "./definition.js";
import { type LogFields, type Logger, createLogger } from "../base/logger.js";
import type { Masker } from "../shape/masking/masker.js";
import type { Reader } from "../shape/masking/policy.js";
import type { Services } from "../services.js";
import { presentedSecrets } from "../upstream/auth/presented.js";
import { type Trace, readTrace } from "./trace.js";

/** A request as it arrives. */
export interface Incoming {
  services: Services;
  server: Server;
  context: ServerContext;
  identity: Identity;
}

/** One use of a tool, resource or prompt, from its arrival to its audit line. */
export class Call {
  readonly incoming: Incoming;
  readonly services: Services;
  readonly caller: Caller;
  readonly signal: AbortSignal;
  readonly kind: CapabilityKind;
  readonly trace: Trace;
  readonly startedAt = performance.now();
  /** Further fields of the audit line, such as the upstream's last `status`. */
  readonly audit: LogFields = {};
  capability: string;
  args: Record<string, unknown>;
  /** The schema to answer bad arguments with, where the model may not have seen it. */
  usage: JsonSchema | undefined;

  readonly #seen: unknown[];
  readonly #maskers: Partial<Record<Reader, Masker>> = {};

  constructor(
    incoming: Incoming,
    kind: CapabilityKind,
    capability: string,
    args: Record<string, unknown>,
  ) {
    this.incoming = incoming;
    this.services = incoming.services;
    this.caller = incoming.identity.caller;
    this.signal = incoming.context.mcpReq.signal;
    this.trace = readTrace(incoming.context.mcpReq._meta, incoming.identity.header);
    this.kind = kind;
    this.capability = capability;
    this.args = args;
    this.#seen = [args];
  }

  /** What `value` holds under a masked name is from now on masked wherever it recurs. */
  observe(value: unknown): void {
    if (value !== this.#seen.at(-1)) this.#seen.push(value);
  }

  masker(reader: Reader): Masker {
    return (this.#maskers[reader] ??= this.services.masking.masker(
      reader,
      this.#seen,
      presentedSecrets(this.incoming.identity, this.services.catalog.api?.auth),
    ));
  }

  /** A logger for the user's code. */
  logger(): Logger {
    return createLogger(this.services.logWriter, (fields) => this.masker("log").mask(fields), {
      // Not `capability`, which marks the one audit line of a call.
      [this.kind]: this.capability,
      traceId: this.trace.traceId,
    });
  }
}
