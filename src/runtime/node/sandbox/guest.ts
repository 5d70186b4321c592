/**
 * The JavaScript that runs inside the sandbox, after the model's `script` function. It is a
 * convenience and guards nothing: a script can call `host` itself. Values cross as JSON text,
 * which is several times faster than objects.
 */
export const GUEST = String.raw`
const logs = [];
const failures = new WeakMap();
let unfinished = 0;
let isGuessing = false;

const toText = (value, onNaN) =>
  JSON.stringify(value, (key, item) => {
    if (typeof item === "bigint") return String(item);
    if (typeof item === "number" && !Number.isFinite(item)) return onNaN(item, key);
    if (item instanceof Map) return Object.fromEntries(item);
    if (item instanceof Set) return [...item];
    if (item instanceof Promise) throw new TypeError("A promise was not awaited.");
    if (item instanceof Error) return { ...item, message: item.message };
    return item;
  });

// JSON would make it null, which clears a field.
const refuseNaN = (item, key) => {
  throw new TypeError("The argument " + key + " is " + item + ".");
};

// The result of a write that has not been made. What follows a look at it cannot be foreseen.
const look = () => {
  isGuessing = true;
  throw new Error("The result is not known yet.");
};
const unknown = new Proxy({}, {
  get: (_, key) => (key === "then" ? undefined : look()),
  has: look,
  ownKeys: look,
  getOwnPropertyDescriptor: look,
});

async function call(name, args, options) {
  const site = new Error();
  if (isGuessing) look();
  let request;
  try {
    request = toText({ name, arguments: args, options }, refuseNaN);
  } catch (error) {
    if (isGuessing) throw error;
    // The server refuses the call, so that it is on record like any other.
    request = JSON.stringify({ name, problem: String(error.message) });
  }
  unfinished++;
  const reply = JSON.parse(await host.call(request));
  unfinished--;
  if (!reply.failure) return reply.value ?? unknown;
  const { ok, traceId, error: message, ...fields } = reply.failure;
  failures.set(site, fields);
  throw Object.assign(site, fields, { message: name + ": " + message });
}

const tools = new Proxy({}, {
  get: (_, name) =>
    typeof name === "string" && name !== "then" && name !== "toJSON"
      ? (args, options) => call(name, args, options)
      : undefined,
});

function log(...values) {
  const words = values.map((value) => (typeof value === "string" ? value : toText(value, String)));
  if (logs.length < 50) logs.push(words.join(" ").slice(0, 500));
}

let halt;
try {
  const value = await script(tools, { log, info: log, warn: log, error: log, debug: log });
  if (unfinished > 0) throw "The script returned before its calls had finished. Await each one.";
  halt = toText({ status: "returned", value, logs }, String);
} catch (error) {
  const failure = failures.get(error);
  const isPlain = typeof error === "object" && !(error instanceof Error);
  const message = failure ? error.message : isPlain ? toText(error, String) : String(error);
  halt = toText({ status: "threw", thrown: { message, failure }, stack: error?.stack, logs }, String);
}
await host.end(halt);
`;
