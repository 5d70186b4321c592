import { routeOf } from "../../../contract/operation.js";
import { readArguments, withStored } from "../../../wire/request/merge.js";
import type { Feature, FeatureHost } from "../../core/feature.js";
import { EditQueue, readFailure, readStored, type Stored, writeFailure } from "./stored-record.js";

/** Reads the record before an update, so that the fields which were left out keep their values. */
export function edits({ settings, platform }: FeatureHost): Feature {
  const queue = new EditQueue();
  return {
    send(request, next) {
      const { call, operation, args, signal } = request;
      const merge = operation.mergeFrom;
      if (!merge) return next(request);
      const keys = readArguments(
        merge,
        args,
        (name) => settings.api(operation.api).variables[name],
      );
      // A read that takes no argument gives each caller a record of their own.
      const owner = merge.arguments ? "" : call.identity.caller.id;
      const record = JSON.stringify([routeOf(merge.read), Object.values(keys).map(String), owner]);
      return queue.run(record, async () => {
        let stored!: Stored;
        await next({
          call,
          operation: merge.read,
          args: keys,
          signal,
          isInternal: true,
          async read(response, { route }) {
            stored = await readStored(response, route, merge, platform);
            return { kind: "json", value: stored.reply, status: response.status, headers: {} };
          },
        }).catch((error: unknown) => Promise.reject(readFailure(error, merge)));
        call.masking.observe(stored.reply);
        return next({
          ...request,
          reshape: (shape, wire) => withStored(shape, merge, wire, stored.record),
          adjust({ headers }) {
            if (stored.etag !== undefined) headers["if-match"] ??= stored.etag;
          },
        }).catch((error: unknown) => Promise.reject(writeFailure(error, stored)));
      });
    },
  };
}
