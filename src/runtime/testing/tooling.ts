// What a project's scripts and its Vitest configuration import. None of it may load Vitest.
export { buildServer, bundleServer } from "../node/build/bundle.js";
export { bundleWorker } from "../node/build/worker.js";
export { sdkPatches } from "../node/build/sdk-patches.js";
export { develop } from "./develop.js";
export { serveMock } from "./mock.js";
export { type Stub, type StubReply, startStub } from "./stub.js";
