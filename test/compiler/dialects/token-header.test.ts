import { expect, test } from "vitest";
import type { Auth } from "../../../src/contract/api-settings.js";
import { PRESETS } from "../../../src/spring/dialect/presets.js";
import { authFor } from "../../../src/compiler/dialects/token-header.js";
import { isTokenHeader } from "../../../src/compiler/dialects/token-header.js";

const LOGIN: Auth = { type: "login", path: "/login", token: "token" };
const naming = (...credentialHeaders: string[]) => ({ schemes: {}, credentialHeaders });

test.each<Auth>([LOGIN, { type: "caller" }])(
  "a $type token goes where the preset's does",
  (auth) => {
    expect(authFor(auth, PRESETS.jeecg, naming())).toEqual({ ...auth, header: "X-Access-Token" });
    expect(authFor(auth, PRESETS.ruoyi, naming("token"))).toEqual(auth);
  },
);

test("the manifest's header wins", () => {
  const auth = { ...LOGIN, header: "X-Own" };
  expect(authFor(auth, PRESETS.jeecg, naming())).toEqual(auth);
});

test("without a preset it goes in the source's token header, if there is only one", () => {
  expect(authFor(LOGIN, undefined, naming("token", "tenant-id"))).toMatchObject({
    header: "token",
  });
  expect(authFor(LOGIN, undefined, naming("token", "Authorization"))).toEqual(LOGIN);
  expect(authFor(LOGIN, undefined, naming("X-Api-Key"))).toEqual(LOGIN);
});

test("a login's token is told from one that belongs to a request", () => {
  const logins = ["Authorization", "satoken", "XXL-JOB-ACCESS-TOKEN", "X-Shop-Token", "Blade-Auth"];
  const others = ["X-CSRF-TOKEN", "X-Idempotency-Token", "X-Page-Token", "Author"];
  expect([...logins, ...others].filter(isTokenHeader)).toEqual(logins);
});
