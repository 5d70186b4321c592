// jq compiles `a + b` to `_plus(a; b)`, and so on for each operator, so a program can redefine them as
// it can any builtin. These definitions give the answer that was meant where it can be had, and
// otherwise report a doubt as a line on stderr.

/** What each doubt means to the model. */
export const DOUBTS = {
  mask: "The filter computed on masked values, not on the real ones, so its answer may be wrong. To find a record by a private field, use the tool's own arguments.",
  text: "The filter ordered or joined amounts as text, or compared text with a number. Remove what is not a digit with gsub, and use tonumber.",
  wrapped:
    "`length` counted the characters of JSON that is wrapped as text, or the one field of a wrapper. Count the list itself, as in `.result | length` or `.text | fromjson | length`.",
  rounded: "jq's arithmetic keeps about 16 digits, so a long number here is rounded.",
};

const HELPERS = String.raw`
def _say($line): ("\n#" + $line + "\n" | stderr) as $_ | .;
def _doubt($kind; condition): (if condition then _say($kind) else . end) as $_ | .;
def _field($site; $name):
  (if type != "object" then . elif has($name) then _say($site)
   elif length > 0 then _say($site + (keys_unsorted[:20] | tojson)) else . end) as $_ | .;
def _same: .;
def _json: tojson;

def _isToken: $_hasMasks and type == "string" and startswith("mtk_");
def _isLossy: $_hasMasks and type == "string" and
  (. == "[redacted]" or startswith("[withheld because") or (contains("****") and (contains(" ") | not)));
def _isMask: $_hasMasks and (_isLossy or _isToken);
def _read: _doubt("mask"; _isMask);
def _search(sought): _doubt("mask"; $_hasMasks and (_isMask or (
  if type == "string" then (contains("[redacted]") or contains("mtk_") or contains("****")) and
    any(sought | strings; test("[0-9]{5}|@|\\\\d|0-9"))
  elif type == "array" then any(.[]; _isMask) and any(sought | ..; type == "string" and (_isToken | not))
  else false end)));

def _loose: if type == "string" then (if . >= "-" and . < ":" then tonumber? // null else null end) else numbers // null end;
def _number:
  if type == "string" and (startswith(".") or endswith(".") or (startswith("0") and . != "0" and (startswith("0.") | not)))
  then null else _loose end;
def _numbers: if all(.[]; . == null or . == "" or _number != null) then map(_number) else null end;
def _isAmount: type == "string" and
  test("^\\s*[-+(]?(?:[$¥￥€£]|[A-Z]{3} )?\\s*-?(?:0|[1-9][0-9,]*)(?:\\.[0-9]+)?\\s*(?:[%元万)]|[A-Z]{3})?\\s*$");
def _areAmounts: [limit(50; .[] | strings | select(. != ""))] as $texts |
  ($texts | length > 0) and (any(.[]; type == "number") or
    (($texts | length > 1) and ($texts | map(select(_isAmount)) | length) * 2 >= ($texts | length)));

def _exact($a; $b): ([., $a, $b | fabs] | max) as $size |
  if $size > 9007199254740991 then _say("rounded")
  elif . == floor or $size >= 1e14 or $size < 1e-7 then .
  else (14 - ($size | log10 | floor) | exp10) as $scale | ((. * $scale | round) / $scale) as $decimal |
    if ($decimal - . | fabs) <= $size * 4.5e-16 then $decimal else . end end;
def _sum: reduce .[] as $b (null; if . == null then $b else . as $a | . + $b | _exact($a; $b) end);
def _arithmetic($a; $b; exact; otherwise):
  if ($a | type) == "number" and ($b | type) == "number" then [$a, $b] | exact
  else [$a, $b | _number] | if .[0] != null and .[1] != null then exact
    else [$a, $b] | _doubt("mask"; any(.[]; _isMask)) | otherwise end end;
def _join($a; $b):
  if ($a | type) == "number" then _arithmetic($a; $b; _sum; add)
  elif ($a | type) != "string" then $a + $b
  elif ($a | contains(".")) and ($b | contains(".")) and ($a | _number) and ($b | _number) then [$a, $b | _number] | _sum
  else $a + $b | _doubt("text"; $_adds and ($b | _isAmount) and ($a | _isAmount))
    | _doubt("mask"; $_adds and ($a | _isMask) and ($b | _isMask)) end;

def _equals($a; $b):
  _doubt("mask"; $_hasMasks and ([$a, $b] | any(.[]; _isMask) and (all(.[]; _isToken) | not) and
    all(.[]; type == "number" or (type == "string" and . != "")))) |
  $a == $b or (($a | type) != ($b | type) and ($a | _loose) != null and ($a | _loose) == ($b | _loose));
def _pair($a; $b): [$a, $b] |
  if ($a | type) != "string" and ($b | type) != "string" then .
  elif any(.[]; _isMask) then _say("mask")
  elif any(.[]; type == "number") then map(_loose // (select(. != "") | _doubt("text"; type == "string")) // null)
  elif ($a | _number) and ($b | _number) then map(_number)
  else _doubt("text"; all(.[]; _isAmount)) end;
def _ordered:
  if length > 0 and all(.[]; type == "array" and length == 1) then map(.[0]) | _ordered
  elif length > 0 and all(.[]; type == "array" and length > 0) then transpose | map(_ordered) | transpose
  elif any(.[]; type == "string") then
    _numbers // if length > 1 and any(.[]; _isMask) then _say("mask") else _doubt("text"; _areAmounts) end
  else . end;
def _distinct: _doubt("mask"; $_hasMasks and (map(select(any(..; _isLossy))) | length > (unique | length)));
def _counted:
  if type == "string" then _read | _doubt("wrapped"; (startswith("[") or startswith("{") or . < "!") and
    (.[:80] | test("^\\s*(?:\\{\\s*\"|\\[\\s*(?:[\\[{\"]|\\]\\s*$|-?[0-9.]+\\s*(?:,|\\]\\s*$)))")))
  elif type == "object" then _doubt("mask"; has("[redacted]")) |
    _doubt("wrapped"; length == 1 and (has("text") or has("result") or has("rows")))
  else . end;
`;

const SEARCHES = "test match capture scan splits split startswith endswith contains rindex indices";
const READERS =
  "tonumber utf8bytelength explode fromdate fromdateiso8601 strptime(a) test(a;b) match(a;b) capture(a;b) scan(a;b) split(a;b) splits(a;b)";

/** Each builtin with its new body, in which every name still has jq's own meaning. */
const REDEFINED: Record<string, string> = {
  // A list or an object on the left is not bound to a variable, which would copy it at each step.
  "_plus(a;b)": `b as $b | if ($b | type) == "string" then _join(a; $b)
    elif ($b | type) == "number" then _arithmetic(a; $b; _sum; add) else a + $b end`,
  "_minus(a;b)": "b as $b | _arithmetic(a; $b; .[1] *= -1 | _sum; .[0] - .[1])",
  "_multiply(a;b)": `b as $b | a as $a | if $_pads and $a == "0" then $a * $b
    else _arithmetic($a; $b; .[0] * .[1] | _exact(0; 0); _doubt("text"; any(.[]; _isAmount)) | .[0] * .[1]) end`,
  "_divide(a;b)": "b as $b | _arithmetic(a; $b; .[0] / .[1] | _exact(0; 0); .[0] / .[1])",
  "_mod(a;b)":
    "b as $b | _arithmetic(a; $b; .[0] as $a | .[0] % .[1] | _exact($a; 0); .[0] % .[1])",
  _negate: "-(_number // .)",
  "_equal(a;b)": "b as $b | _equals(a; $b)",
  "_notequal(a;b)": "b as $b | _equals(a; $b) | not",
  "_less(a;b)": "b as $b | _pair(a; $b) | .[0] < .[1]",
  "_lesseq(a;b)": "b as $b | _pair(a; $b) | .[0] <= .[1]",
  "_greater(a;b)": "b as $b | _pair(a; $b) | .[0] > .[1]",
  "_greatereq(a;b)": "b as $b | _pair(a; $b) | .[0] >= .[1]",
  "IN(a)": "any(_equals(a; .); .)",
  "IN(a;b)": "any(_equals(a; b); .)",
  "index(a)": `a as $a | _search($a) | index($a) // if type == "array" and ($a | _loose)
    then map(_equals(.; $a)) | index(true) else null end`,
  "inside(a)": "_read | inside(a)",
  add: `[.[] | values] | if (.[0] | type == "array" or type == "object") then add
    else (_numbers | values | map(values) | _sum) // (
      _doubt("mask"; any(.[]; _isMask) and all(.[]; _isMask or _loose)) | _doubt("text"; _areAmounts) | add) end`,
  length: "_counted | length",
  sort: "_sort_by_impl(_ordered)",
  min: "_min_by_impl(_ordered)",
  max: "_max_by_impl(_ordered)",
  "sort_by(a)": "_sort_by_impl(map([a]) | _ordered)",
  "min_by(a)": "_min_by_impl(map([a]) | _ordered)",
  "max_by(a)": "_max_by_impl(map([a]) | _ordered)",
  unique: "_distinct | unique",
  "unique_by(a)": "_group_by_impl(map([a]) | _distinct) | map(.[0])",
  "group_by(a)": "_group_by_impl(map([a]) | _distinct)",
  ...Object.fromEntries([
    ...SEARCHES.split(" ").map((name) => [`${name}(a)`, `_search(a) | ${name}(a)`]),
    ...READERS.split(" ").map((call) => [call, `_read | ${call}`]),
  ]),
};

const CALLS = Object.keys(REDEFINED);
const DEFINITIONS = [
  HELPERS,
  ...CALLS.map((call) => `def _our_${call}: ${REDEFINED[call]};`),
  ...CALLS.map((call) => `def ${call}: _our_${call};`),
  "def add(a): [a] | add;",
  // What a filter prints would be mixed with the reports, and could fill the memory.
  "def stderr: .; def debug: .; def debug(a): .;",
].join("\n");

/** What goes before `filter`, to run it on the JSON text `input`. */
export function preludeFor(filter: string, input: string): string {
  const facts = {
    _hasMasks: ["[redacted]", "[withheld because", "mtk_", "****"].some((it) => input.includes(it)),
    // Interpolation joins its pieces with `+` too, and is never meant as a sum.
    _adds: filter.includes("+"),
    // `"0" * n` pads a code, whereas `.price * n` multiplies even when the price is "0".
    _pads: /"0"\s*\*/.test(filter),
  };
  const bindings = Object.entries(facts).map(([name, value]) => `${value} as $${name} |`);
  return `${bindings.join(" ")} ${DEFINITIONS}\n`;
}
