import { expect, it } from "vitest";
import { backtracksExponentially } from "../../../../src/compiler/api/schema/backtracking.js";

it.each([
  "^(a+)+$",
  String.raw`^(\w+\s?)*$`,
  String.raw`^([/\w .-]*)*/?$`,
  String.raw`^(.|\s)*\S$`,
  "^(a|ab|b)+$",
  String.raw`^([a-z]{1,63}\.?){1,127}$`,
  String.raw`^(\d{1,3},?)+$`,
  String.raw`^(\p{L}|[a-z])+$`,
  "^(?=(a*)*b)",
  "^(一+二?)+$",
])("finds that %s reads a text in many ways", (source) => {
  expect(backtracksExponentially(source, "u")).toBe(true);
});

it.each([
  "^[a-z]+(-[a-z]+)*$",
  "^([0-9a-f]{2})+$",
  "^(%[0-9a-f]{2}|[a-z])*$",
  String.raw`^(\d{1,3}\.){3}\d{1,3}$`,
  String.raw`^(\d{12}-|\d{16}-)*$`,
  String.raw`^([a-z]([a-z-]{0,61}[a-z])?\.)+[a-z]{2,}$`,
  "^((?!--)[a-z-])+$",
  String.raw`^[(a+)+]\)+$`,
  "^((a{99}){99}){99,}$",
])("lets %s pass", (source) => {
  expect(backtracksExponentially(source, "u")).toBe(false);
});
