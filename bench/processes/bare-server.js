// The floor for starting: it answers each request with an empty list, and checks nothing.
let unread = "";
process.stdin.on("data", (chunk) => {
  const lines = `${unread}${chunk.toString()}`.split("\n");
  unread = lines.pop();
  for (const { id } of lines.map((line) => JSON.parse(line))) {
    if (id === undefined) continue;
    process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, result: { tools: [] } })}\n`);
  }
});
