// What a project's scripts and its Vitest configuration import. None of it may load Vitest.
export { buildServer } from "../node/build/bundle.js";
export { sdkPatches } from "../node/build/sdk-patches.js";
export { serveMock } from "./mock.js";
export { type Stub, type StubReply, startStub } from "./stub.js";
