/** The starters that need no source. Each folder of `templates/` that is named here holds its files. */
export const TEMPLATES = {
  starter: {
    teaches: "A tool, a resource and a prompt, with no API",
    files: ["src/handlers/count_words.ts", "test/count_words.test.ts"],
  },
  api: {
    teaches: "A small API, with a handler that joins two of its calls",
    files: ["openapi.yaml", "src/handlers/order_summary.ts", "test/order_summary.test.ts"],
  },
  remote: {
    teaches: "A server over HTTP with sign-in, scopes and tools in code",
    files: ["src/server.ts", "src/notes.ts", "test/sign-in.test.ts", "evals.yaml"],
  },
};

export type TemplateName = keyof typeof TEMPLATES;
