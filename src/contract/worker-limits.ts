const LACKED: [variable: RegExp, lack: string][] = [
  [/^MCP_FILES_DIR$/, "file system"],
  [/^MCP_REDIS_URL$/, "Redis client"],
  [/^https?_proxy$/i, "way to use a proxy"],
  [/^NODE_EXTRA_CA_CERTS$/, "way to trust a private certificate authority"],
  [/(?:^|_)API_CLIENT_(?:CERT|KEY)$/, "way to present a client certificate from a file"],
];

/** What a variable asks for that a Worker cannot give, if anything. */
export function lackedByWorkers(variable: string): string | undefined {
  return LACKED.find(([pattern]) => pattern.test(variable))?.[1];
}
