import { Client, SdkHttpError, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { CREDENTIAL_PREFIX } from "./upstream.js";

export const tokenOf = (caller: string): string => `mcp-token-of-${caller}`;

export const credentialsOf = (caller: string): Record<string, string> => ({
  authorization: `Bearer ${tokenOf(caller)}`,
  "x-upstream-authorization": `Bearer ${CREDENTIAL_PREFIX}${caller}`,
});

export interface Call {
  caller: string;
  era: "legacy" | "modern";
  tool: string;
  nonce: string;
  /** `ok`, an error code, or what the client threw. */
  outcome: string;
  data: Record<string, unknown> | undefined;
  /** All that the client received. */
  text: string;
}

const hungUp = new WeakSet<Client>();

/** A handshake takes two requests, so the restart can fall between them as well as on a call. */
async function connect(url: string, caller: string, era: Call["era"], tries = 3): Promise<Client> {
  try {
    return await connectOnce(url, caller, era);
  } catch (error) {
    if (tries === 1 || !["session lost", "bad gateway"].includes(outcomeOf(error))) throw error;
    return connect(url, caller, era, tries - 1);
  }
}

async function connectOnce(url: string, caller: string, era: Call["era"]): Promise<Client> {
  const client = new Client(
    { name: caller, version: "1.0.0" },
    {
      capabilities: { elicitation: { form: {} } },
      versionNegotiation: { mode: era === "modern" ? { pin: "2026-07-28" } : "legacy" },
    },
  );
  client.setRequestHandler("elicitation/create", () => ({
    action: "accept",
    content: { confirm: true },
  }));
  const requestInit = { headers: credentialsOf(caller) };
  // A yes is a request of its own. Sent to another replica it is lost, and the SDK would wait on.
  const hangUpOnLostAnswer: typeof fetch = async (target, init) => {
    const response = await fetch(target, init);
    const isAnswer = typeof init?.body === "string" && "result" in JSON.parse(init.body);
    if (isAnswer && !response.ok) {
      hungUp.add(client);
      await client.close();
    }
    return response;
  };
  await client.connect(
    new StreamableHTTPClientTransport(new URL(url), { requestInit, fetch: hangUpOnLostAnswer }),
  );
  return client;
}

/** Of every 20 calls, one is a confirmed write, four are plain writes and the rest are reads. */
function toolFor(index: number): string {
  if (index % 20 === 0) return "refund_payment";
  return index % 20 < 5 ? "create_payment" : "get_payment";
}

function outcomeOf(error: unknown): string {
  const status = error instanceof SdkHttpError ? error.status : undefined;
  if (status === 404) return "session lost";
  return status === 502 ? "bad gateway" : String(error);
}

/** Calls one after another for as long as `next` gives a number. It never repeats a call. */
export async function runCaller(
  url: string,
  { caller, era }: Pick<Call, "caller" | "era">,
  next: () => number | undefined,
  record: (call: Call) => void,
): Promise<void> {
  let client = await connect(url, caller, era);
  for (let index = next(); index !== undefined; index = next()) {
    const call = { caller, era, tool: toolFor(index), nonce: `${caller}_${index}` };
    try {
      const result = await client.callTool({ name: call.tool, arguments: { nonce: call.nonce } });
      const error = result._meta?.["mcpkiln/error"] as { code: string } | undefined;
      const outcome = result.isError ? String(error?.code) : "ok";
      record({
        ...call,
        outcome,
        data: result.structuredContent as Call["data"],
        text: JSON.stringify(result),
      });
    } catch (error) {
      const text = String(error);
      const outcome = hungUp.has(client) ? "answer lost" : outcomeOf(error);
      record({ ...call, outcome, data: undefined, text });
      await client.close();
      client = await connect(url, caller, era);
    }
  }
  await client.close();
}
