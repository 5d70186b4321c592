import { expect, it } from "vitest";
import { errorOf, useTestServer } from "../src/runtime/testing/index.js";
import definition from "../src/server.js";

const server = useTestServer(definition);

it("gives three days in Celsius unless asked otherwise", async () => {
  const result = await server.call("get_forecast", { city: "上海" });
  expect(result.structuredContent).toMatchObject({
    city: "Shanghai",
    unit: "celsius",
    forecast: [{ day: 1, sky: "rain", low: 8, high: 12 }, { day: 2 }, { day: 3 }],
  });
});

it("converts to Fahrenheit", async () => {
  const result = await server.call("get_forecast", {
    city: "beijing",
    days: 1,
    unit: "fahrenheit",
  });
  expect(result.structuredContent).toMatchObject({ forecast: [{ low: 25, high: 41 }] });
});

it.each(["Beijing", "Shanghai"])("has a whole week for %s", async (city) => {
  const result = await server.call("get_forecast", { city, days: 7 });
  expect(result.structuredContent).toHaveProperty("forecast.length", 7);
});

it.each([{ days: 0 }, { days: 8 }, { unit: "kelvin" }])("refuses %o", async (args) => {
  const result = await server.call("get_forecast", { city: "Beijing", ...args });
  expect(errorOf(result)).toMatchObject({ code: "INVALID_ARGUMENTS" });
});

it("names its cities when asked for another", async () => {
  expect(errorOf(await server.call("get_forecast", { city: "Atlantis" }))).toMatchObject({
    code: "NOT_FOUND",
    hint: "The sample has Beijing and Shanghai.",
  });
});
