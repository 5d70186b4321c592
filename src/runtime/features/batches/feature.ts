import * as z from "zod";
import { ToolError } from "../../../base/errors.js";
import { MAX_ITEMS } from "../../../conventions/builtins.js";
import { excessOf } from "../../schema/large.js";
import { authorise } from "../../core/authorise.js";
import type { Arguments, Requester } from "../../core/call.js";
import { checkBuiltInArguments, resolveExecutor } from "../../core/capabilities/executors.js";
import type { FeatureHost } from "../../core/capabilities/host.js";
import type { ToolCall } from "../../core/capability.js";
import type { Feature } from "../../core/feature.js";
import { observeAliases, withoutHostArguments } from "../../core/validate.js";
import { Batch } from "./batch.js";

const Items = z.object({ each: z.array(z.looseObject({})).min(1).max(MAX_ITEMS) });

/** Lets an executor call one tool for many records. */
export function batches(host: FeatureHost): Feature {
  return {
    tools: {
      call_read_tool: (args, requester) => resolveBatch(host, "call_read_tool", args, requester),
      call_write_tool: (args, requester) => resolveBatch(host, "call_write_tool", args, requester),
    },
  };
}

async function resolveBatch(
  host: FeatureHost,
  name: string,
  args: Arguments,
  { identity: { caller } }: Requester,
): Promise<ToolCall> {
  const { each, ...single } = args;
  const readsOnly = name === "call_read_tool";
  // A write with an empty list is refused, since `arguments` alone may name every record.
  const isFiller = readsOnly && (each === "" || (Array.isArray(each) && each.length === 0));
  if (each == null || isFiller) return resolveExecutor(host, { name, readsOnly }, single, caller);

  const shared = await resolveExecutor(host, { name, readsOnly, isItem: true }, single, caller);
  const listing = shared.capability.listing!;
  const { definition } = listing;
  const load: ToolCall["capability"]["load"] = async () => {
    const { operation } = await shared.capability.load();
    let items: Arguments[] = [];
    return {
      validate({ masking }) {
        const excess = excessOf(args);
        if (excess) throw excess;
        // This call is logged with every item, even if it is refused.
        const observe = (it: Arguments): void =>
          operation && observeAliases(masking, operation, it);
        for (const given of [shared.args, each].flat()) observe(Object(given) as Arguments);
        const parsed = checkBuiltInArguments(Items, { each }).each;
        items = parsed.map((item) => ({
          ...shared.args,
          ...withoutHostArguments(item, definition.inputSchema.properties),
        }));
        masking.observe(items);
        items.forEach(observe);
        authorise(definition.name, listing, caller, host.settings);
        if (!readsOnly || definition.annotations.readOnlyHint) return args;
        throw new ToolError(
          "FORBIDDEN",
          `${definition.name} can change data, so ${name} does not run it.`,
          {
            hint: `Call ${definition.name} itself if it is listed, or else use call_write_tool.`,
          },
        );
      },
      run: (call) => new Batch(host, call, shared.capability, listing, items).run(),
    };
  };
  return { capability: { kind: "tool", name, load }, args };
}
