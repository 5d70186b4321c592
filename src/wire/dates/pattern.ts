import { memoizeByText } from "../../base/lazy.js";
import { DateError, type DateParts } from "./parts.js";

/** A Java date pattern, as far as `SimpleDateFormat` and `DateTimeFormatter` agree on it. */
export interface DatePattern {
  hasDate: boolean;
  hasTime: boolean;
  hasOffset: boolean;
  write(parts: DateParts): string;
  /** Whether a text already has this form. */
  matches(text: string): boolean;
}

interface Field {
  holds?: "date" | "time" | "offset";
  /** A regular expression for its text. */
  form: string;
  write(reading: Date, parts: DateParts): string;
}

const MONTHS =
  "January February March April May June July August September October November December";
const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday";
const TOKEN = /\[\.S+\]|'(?:[^']|'')+'|''|([A-Za-z])\1*|[^]/g;

const pad = (value: number, width: number): string => String(value).padStart(width, "0");

/** Throws a `RangeError` for a pattern that cannot be written. */
export const datePattern = memoizeByText((source): DatePattern => {
  const tokens: string[] = source.match(TOKEN) ?? [];
  // Other brackets mark parts that are optional when parsing, and are written in full.
  const written = tokens.filter((token) => token !== "[" && token !== "]");
  const fields = written.map(fieldFor);
  const has = (holds: Field["holds"]): boolean => fields.some((each) => each.holds === holds);
  const form = new RegExp(`^${fields.map((each) => `(${each.form})`).join("")}$`);
  const isHalfDay = tokens.some((token) => token[0] === "h") && !tokens.includes("a");
  return {
    hasDate: has("date"),
    hasTime: has("time"),
    hasOffset: has("offset"),
    matches(text) {
      const match = form.exec(text);
      const read = (letter: RegExp): number =>
        Number(match?.slice(1)[written.findIndex((token) => letter.test(token))]);
      // A lenient Java parser would roll 30 February over into March.
      const daysInMonth = new Date(Date.UTC(read(/^[yuY]/), read(/^[ML]/), 0)).getUTCDate();
      return match !== null && !(read(/^d/) > daysInMonth);
    },
    write(parts) {
      const reading = new Date(parts.wall);
      // Java would read it back as the morning.
      if (isHalfDay && reading.getUTCHours() >= 12) {
        throw new DateError(`The service's format, ${source}, cannot express a time after noon`);
      }
      return fields.map((each) => each.write(reading, parts)).join("");
    },
  };
});

function fieldFor(token: string): Field {
  if (/^[A-Za-z]/.test(token)) return field(token);
  if (!token.startsWith("[")) return literal(token);
  const fraction = field(token.slice(2, -1));
  return {
    form: `\\.${fraction.form}|`,
    write: (at, parts) => parts.fraction && `.${fraction.write(at, parts)}`,
  };
}

function literal(token: string): Field {
  const quoted = token.length > 2 ? token.slice(1, -1) : token;
  const text = quoted.replaceAll("''", "'");
  return { form: text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"), write: () => text };
}

function field(token: string): Field {
  const width = token.length;
  const number = (holds: Field["holds"], form: string, read: (at: Date) => number): Field => ({
    holds,
    form,
    write: (reading) => pad(read(reading), width),
  });
  const zero = width === 1 ? "0?" : "0";
  switch (token[0]) {
    case "y":
    case "u":
      if (width === 2) return number("date", "\\d\\d", (at) => at.getUTCFullYear() % 100);
      return number("date", "\\d{4}", (at) => at.getUTCFullYear());
    // The week-based year, which is nearly always a slip for the calendar year.
    case "Y":
      return field("y".repeat(width));
    case "M":
    case "L":
      if (width > 2) return word(MONTHS, width, (at) => at.getUTCMonth());
      return number("date", `${zero}[1-9]|1[0-2]`, (at) => at.getUTCMonth() + 1);
    case "d":
      return number("date", `${zero}[1-9]|[12]\\d|3[01]`, (at) => at.getUTCDate());
    case "E":
      return word(WEEKDAYS, width, (at) => at.getUTCDay());
    case "H":
      return number("time", `${zero}\\d|1\\d|2[0-3]`, (at) => at.getUTCHours());
    case "h":
      return number("time", `${zero}[1-9]|1[0-2]`, (at) => at.getUTCHours() % 12 || 12);
    case "a":
      return { form: "[AP]M", write: (at) => (at.getUTCHours() < 12 ? "AM" : "PM") };
    case "m":
      return number("time", `${zero}\\d|[1-5]\\d`, (at) => at.getUTCMinutes());
    case "s":
      return number("time", `${zero}\\d|[1-5]\\d`, (at) => at.getUTCSeconds());
    case "S":
      return {
        form: `\\d{${width}}`,
        write: (_at, { fraction }) => fraction.padEnd(width, "0").slice(0, width),
      };
    case "X":
    case "x":
    case "Z":
      return offsetField(token);
    default:
      throw new RangeError(`The letter ${token[0]} is not supported in a date pattern.`);
  }
}

function word(list: string, width: number, read: (at: Date) => number): Field {
  const names = list.split(" ").map((name) => (width > 3 ? name : name.slice(0, 3)));
  return { holds: "date", form: names.join("|"), write: (at) => names[read(at)] ?? "" };
}

function offsetField(token: string): Field {
  const isZ = token[0] === "Z";
  const colon = token.length === 5 || (!isZ && token.length === 3) ? ":" : "";
  return {
    holds: "offset",
    form: `Z|[+-]\\d\\d(?:${colon}\\d\\d)?`,
    write(_at, { offset = 0 }) {
      if (offset === 0 && (token[0] === "X" || token === "ZZZZZ")) return "Z";
      const minutes = Math.round(Math.abs(offset) / 60_000);
      const hours = (offset < 0 ? "-" : "+") + pad(Math.floor(minutes / 60), 2);
      const isShort = !isZ && token.length === 1 && minutes % 60 === 0;
      return isShort ? hours : hours + colon + pad(minutes % 60, 2);
    },
  };
}
