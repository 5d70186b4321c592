import type { Handler } from "../generated/handlers/get_forecast.js";
import { ToolError } from "../runtime/index.js";
import { CITIES } from "../weather.js";

// The input is already checked against mcp.yaml, and has its defaults.
const handler: Handler = ({ city, days, unit }) => {
  const wanted = city.trim().toLowerCase();
  const found = CITIES.find(({ names }) => names.some((name) => name.toLowerCase() === wanted));
  if (!found) {
    throw new ToolError("NOT_FOUND", `There is no forecast for ${city}.`, {
      hint: `The sample has ${CITIES.map(({ names }) => names[0]).join(" and ")}.`,
    });
  }

  const convert = (celsius: number): number =>
    unit === "celsius" ? celsius : Math.round(celsius * 1.8 + 32);
  return {
    city: found.names[0],
    unit,
    forecast: found.week.slice(0, days).map(([sky, low, high], index) => ({
      day: index + 1,
      sky,
      low: convert(low),
      high: convert(high),
    })),
  };
};

export default handler;
