export { testBuiltServer } from "./built-server.js";
export { testPrompt, testResource, testTool } from "./cases.js";
export type { ExpectedRequest } from "../../contract/test-cases.js";
export { expectRequest } from "./cases.js";
export type { Stub, StubReply, StubRequest } from "./stub.js";
export { errorOf, type TestAnswer, type TestServer, useTestServer } from "./test-server.js";
