import type { CompleteRequestParams, CompleteResult } from "@modelcontextprotocol/server";
import * as z from "zod";
import type { Handled, Prompt, Resource } from "../../contract/catalog.js";
import type { Arguments, CallState, Requester } from "../core/call.js";
import type { Capability } from "../core/capability.js";
import type { ResourceInstance } from "../core/definition.js";
import type { Invoke } from "../core/invoke.js";
import type { Runner } from "../core/runner.js";
import { protocolError, valueOrThrow } from "./failure.js";

/** The protocol's limit. */
const MAX_COMPLETIONS = 100;

const Completions = z.array(z.string());
const Instances = z.array(
  z.object({
    uri: z.string(),
    name: z.string(),
    title: z.string().optional(),
    description: z.string().optional(),
  }),
);

export interface Suggesting {
  invoke: Invoke;
  runner: Runner;
}

/** Listing and completing show data, so they are authorised, masked and audited as a read is. */
function capabilityOf<Value>(
  owner: Resource | Prompt,
  via: string,
  run: (call: CallState, args: Arguments) => Promise<Value>,
): Capability<Value> {
  const kind = "uri" in owner ? "resource" : "prompt";
  const load: Capability<Value>["load"] = async () => ({
    validate: ({ args }: CallState) => args,
    run,
  });
  return { kind, name: owner.name, access: owner, via, load };
}

/** A template whose list fails shows no instances, so that the other resources can still be listed. */
export async function instancesOf(
  { invoke, runner }: Suggesting,
  resource: Resource & { list: Handled },
  requester: Requester,
): Promise<ResourceInstance[]> {
  const capability = capabilityOf(resource, "resources/list", async (call) => {
    const { value } = await runner.handler(call, resource.list, {}, true);
    const masker = call.masking.masker("result");
    const instances = Instances.parse(value).map(({ uri, ...texts }) => ({
      uri: masker.maskUri(uri),
      texts,
    }));
    // `name` is the protocol's key here, and not a person's, so only the values are masked.
    return instances.map(({ uri, texts }) => ({ uri, ...masker.maskValues(texts) }));
  });
  const invoked = await invoke(capability, {}, requester);
  return invoked.status === "ok" ? invoked.value : [];
}

/** The values of a closed set that start with what was typed, or those that the argument's own code gives. */
export async function complete(
  { invoke, runner }: Suggesting,
  owner: Resource | Prompt | undefined,
  { argument: { name, value: typed }, context }: CompleteRequestParams,
  requester: Requester,
): Promise<CompleteResult> {
  const argument = owner?.arguments?.find((each) => each.name === name);
  const completer = argument?.complete;
  const choices = argument?.values ?? (argument?.type === "boolean" ? ["true", "false"] : []);
  let values = choices.filter((value) => value.toLowerCase().startsWith(typed.toLowerCase()));
  if (owner && completer) {
    const settled = context?.arguments ?? {};
    const capability = capabilityOf(owner, "completion/complete", async (call) => {
      const { value } = await runner.handler(call, completer, { typed, settled }, true);
      // Each is masked under the argument's name, as it would be in a record.
      const masker = call.masking.masker("result");
      return Completions.parse(value).map((each) => String(masker.mask({ [name]: each })[name]));
    });
    const invoked = await invoke(capability, { ...settled, [name]: typed }, requester);
    values = [...new Set(valueOrThrow(invoked, protocolError))];
  }
  const total = values.length;
  return {
    completion: {
      values: values.slice(0, MAX_COMPLETIONS),
      total,
      hasMore: total > MAX_COMPLETIONS,
    },
  };
}
