import type { ToolError } from "../../base/errors.js";
import type { Identity } from "../base/caller.js";
import { type LogWriter, createLogger } from "../base/logger.js";
import { Lease } from "../base/memory.js";
import type { Settings } from "../base/settings.js";
import { excessOf } from "../schema/large.js";
import type { Masking } from "../base/masking.js";
import { failureOfCall, type Failure, maskedFailure } from "./failure.js";
import { Audit } from "./audit.js";
import { authorise } from "./authorise.js";
import type { Arguments, CallState, Requester } from "./call.js";
import type { Capability } from "./capability.js";
import { Pending, confirm } from "./confirm.js";
import { observeAliases } from "./validate.js";

export type Invoked<Value> =
  | { status: "ok"; value: Value; call: CallState }
  /** Only `failure` is masked, and may be shown. */
  | { status: "failed"; failure: Failure; error: ToolError; call: CallState }
  /** The user has a question to answer first. `request` is what `Requester.ask` gave for it. */
  | { status: "pending"; request: unknown };

/** Puts a result into a protocol's form. It runs inside the call, so its failure is the call's. */
export interface ResultEncoder<Value, Encoded> {
  encode(value: Value, call: CallState): Encoded | Promise<Encoded>;
  /** The part that `LOG_RESULTS` logs. By default, all of it. */
  logged?(encoded: Encoded): unknown;
}

/** Runs a capability behind every guard, and writes its audit line. It never rejects. */
export type Invoke = <Value, Encoded = Value>(
  capability: Capability<Value>,
  args: Arguments,
  requester: Requester,
  encoder?: ResultEncoder<Value, Encoded>,
) => Promise<Invoked<Encoded>>;

export interface InvokeOptions {
  serverName: string;
  settings: Pick<Settings, "readOnly" | "tags" | "confirm" | "logResults">;
  masking: Masking;
  logWriter: LogWriter;
  /** The credentials that came with a request. */
  secretsOf: (identity: Identity) => string[];
}

export function createInvoke(options: InvokeOptions): Invoke {
  const { serverName, settings, logWriter } = options;

  function begin(
    { kind, name, via }: Capability<unknown>,
    args: Arguments,
    requester: Requester,
    { hold }: Lease,
  ): { call: CallState; audit: Audit } {
    const masking = options.masking.forCall(
      options.secretsOf(requester.identity),
      requester.identity.caller.id,
    );
    masking.observe(args);
    const audit = new Audit(logWriter, { via });
    // The label is the kind, because `capability` marks the one audit line of a call.
    const labels = { [kind]: name, traceId: requester.trace.traceId };
    const log = createLogger(logWriter, (fields) => masking.masker("log").mask(fields), labels);
    const call = {
      ...requester,
      kind,
      capability: name,
      args,
      masking,
      log,
      hold,
      routes: new Set<string>(),
      writes: new Set<string>(),
      unconfirmed: new Set<string>(),
      note: audit.note,
    };
    return { call, audit };
  }

  return async <Value, Encoded>(
    capability: Capability<Value>,
    given: Arguments,
    requester: Requester,
    encoder?: ResultEncoder<Value, Encoded>,
  ): Promise<Invoked<Encoded>> => {
    // Masking and logging copy the arguments, so neither is given these.
    const excess = excessOf(given);
    const args = excess ? {} : given;
    const lease = new Lease();
    const { call, audit } = begin(capability, args, requester, lease);
    try {
      if (settings.logResults || options.masking.needsFormats(args))
        await call.masking.readFormats();
      const implementation = await capability.load();
      // This comes first, because a refused call is logged with its arguments too.
      if (implementation.operation) observeAliases(call.masking, implementation.operation, args);
      // A caller without access is refused before validation could describe the arguments to them.
      if (capability.access) {
        authorise(capability.name, capability.access, requester.identity.caller, settings);
      }
      if (excess) throw excess;
      const valid = implementation.validate(call);
      if (capability.listing) {
        const reviews = (await implementation.review?.(call, valid)) ?? [];
        const asked = await confirm(
          call,
          valid,
          capability.listing,
          reviews,
          serverName,
          settings.confirm,
        );
        // The call is audited when the answer brings it back.
        if (asked) return { status: "pending", request: asked.pending };
      }
      const result = await implementation.run(call, valid);
      const value = encoder ? await encoder.encode(result, call) : (result as unknown as Encoded);
      audit.succeeded(call, settings.logResults ? (encoder?.logged?.(value) ?? value) : undefined);
      return { status: "ok", value, call };
    } catch (thrown) {
      if (thrown instanceof Pending) return { status: "pending", request: thrown.request };
      const error = failureOfCall(call, thrown);
      // An error may quote a body of any format.
      await call.masking.readFormats();
      audit.failed(call, error);
      const failure = maskedFailure(call, error);
      // Added after masking, which would take a property named `password` for a password.
      const usage = error.usage ?? (capability.usage && { inputSchema: capability.usage });
      if (usage && error.code === "INVALID_ARGUMENTS") {
        failure.details = { ...failure.details, ...usage };
      }
      return { status: "failed", failure, error, call };
    } finally {
      lease.release();
    }
  };
}
