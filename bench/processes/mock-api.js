// Answers any path with a small record that is named after the path's last segment.
import { createServer } from "node:http";

const server = createServer((request, response) => {
  const id = request.url.split("/").at(-1);
  response.setHeader("content-type", "application/json");
  response.end(
    JSON.stringify({
      id: Number(id),
      name: `item-${id}`,
      category: { id: 1, name: "Dogs" },
      photoUrls: ["https://example.com/photos/1.png"],
      tags: [{ id: 1, name: "friendly" }],
      status: "available",
    }),
  );
});
// A server waits while the others take their turns, and should not have to connect again.
server.keepAliveTimeout = 60_000;
server.listen(0, "127.0.0.1", () => process.send(server.address().port));
process.on("disconnect", () => process.exit());
