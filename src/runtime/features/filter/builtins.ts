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

// These run for each row, so the usual case comes first. Types are told by jq's order of values, which
// is quicker than `type`: null, false, true, numbers, strings, lists, objects.
const HELPERS = String.raw`
def _say($line): ("\n#" + $line + "\n" | stderr) as $_ | .;
def _field(site; name):
  if . >= {} and has(name) then (if $_reportsFound then _say(site) end)
  elif . > {} then _say(site + (keys_unsorted[:20] | tojson)) end;
def _same: .;
def _json: tojson;
def _isText: . >= "" and . < [];
def _isNumber: . < "" and . > true;

def _isToken: _isText and startswith("mtk_");
def _isMask: $_hasMasks and _isText and (startswith("mtk_") or . == "[redacted]" or
  (contains("****") and (contains(" ") | not)) or startswith("[withheld because"));
def _read: if _isMask then _say("mask") end;
def _search(sought): if $_hasMasks and (
  if _isText then (contains("[redacted]") or contains("mtk_") or contains("****")) and
    (_isMask or any(sought | strings; test("[0-9]{5}|@|\\\\d|0-9")))
  else type == "array" and any(.[]; _isMask) and any(sought | .. | strings; _isToken | not) end
  ) then _say("mask") end;

def _number: if . < "" then (if . > true then . else null end)
  elif . >= ":" or . < "-" or (. >= "0" and contains("-")) then null else try tonumber catch null end;
def _numbers: if all(.[]; _number or . == null or . == "") then map(_number) else null end;
def _groups(key): _group_by_impl(map([key])) |
  if $_hasMasks and any(.[]; length > 1 and any(.[0] | key | ..; _isMask and (_isToken | not))) then _say("mask") end |
  (map(.[0] | [key][0]) | if any(.[]; _isText) then _numbers else null end) as $numbers |
  if $numbers then _sort_by_impl($numbers) end;
def _isDay: _isText and utf8bytelength >= 8 and test("^(19|20)[0-9]{2}(0[1-9]|1[0-2])[0-3][0-9]([0-9]{6})?$");
def _isAmount: _isText and utf8bytelength < 40 and
  (. < "0" or (. < ":" and (contains("-") | not)) or .[3:4] == " " or (.[:1] | inside("¥￥€£"))) and
  test("^\\s*[-+(]?(?:[$¥￥€£]|[A-Z]{3} )?\\s*-?(?:0|[1-9][0-9,]*)(?:\\.[0-9]+)?\\s*(?:[%元万)]|[A-Z]{3})?\\s*$");
def _doubtAmounts: [limit(50; .[] | strings | select(. != ""))] as $texts |
  if ($texts | length > 0) and (any(.[]; _isNumber) or
    (($texts | length > 1) and ($texts | map(select(_isAmount)) | length) * 2 >= ($texts | length)))
  then _say("text") end;

def _exact($a):
  if (. * 100 | round) / 100 == . and . * . + $a * $a < 1e26 then . else (($a | fabs) + fabs) as $size |
  if $size >= 1e14 then (if fmax($a | fabs; fabs) > 9007199254740991 then _say("rounded") end)
  elif $size < 1e-7 then .
  else (14 - ($size | log10 | floor) | exp10) as $scale | ((. * $scale | round) / $scale) as $decimal |
    if ($decimal - . | fabs) <= $size * 3.4e-16 then $decimal end end end;
def _sum: map(. * 100 | round) as $cents |
  if length > 1 and fmax(max; -min) * length < 9e13 and ($cents | map(. / 100)) == . then ($cents | add) / 100
  else reduce .[1:][] as $b (.[0]; . + $b | _exact($b)) end;
def _arithmetic($a; $b; operate; $isSum):
  [$a, $b | _number] | if .[0] and .[1] then (if $isSum then .[0] else 0 end) as $first | operate | _exact($first)
  else [$a, $b] | if any(.[]; _isMask) then _say("mask") end | operate end;
def _join($a; $b):
  if $a | _isNumber then _arithmetic($a; $b; add; true)
  elif $_adds | not then $a + $b
  elif ($b | _isAmount) and ($a | _isAmount) then
    if [$a, $b] | all(.[]; contains(".") and _number) then _arithmetic($a; $b; add; true) else $a + $b | _say("text") end
  else $a + $b | if ($b | _isMask) and ($a | _isMask) then _say("mask") end end;

def _equals($a; $b):
  if $_hasMasks and (($a | _isMask) or ($b | _isMask)) and ([$a, $b] | all(.[]; . > true and . != "") and (all(.[]; _isToken) | not))
  then _say("mask") end |
  $a == $b or (($a < "") != ($b < "") and ($a | _number) and ($a | _number) == ($b | _number));
def _pair($a; $b): [$a, $b] |
  if $_hasMasks and any(.[]; _isMask) then _say("mask")
  elif min | _isNumber then map(_number // if . == "" then null elif _isText then _say("text") end)
  elif ($b | _number) and ($a | _number) then (if any(.[]; _isDay) then . else map(_number) end)
  elif ($b | _isAmount) and ($a | _isAmount) then _say("text") end;
def _ordered:
  if length < 2 then .
  elif all(.[]; . >= [] and . < {} and length == 1) then map(.[0]) | _ordered
  elif all(.[]; . > [] and . < {}) then transpose | map(_ordered) | transpose
  elif any(.[]; _isText) then _numbers // if any(.[]; _isMask) then _say("mask") else _doubtAmounts end
  end;
def _counted:
  if . >= {} then
    if has("[redacted]") then _say("mask")
    elif length == 1 and (has("text") or has("result") or has("rows")) then _say("wrapped") end
  elif _isText then _read | if (startswith("[") or startswith("{") or . < "!") and
    (.[:80] | test("^\\s*(?:\\{\\s*\"|\\[\\s*(?:[\\[{\"]|\\]\\s*$|-?[0-9.]+\\s*(?:,|\\]\\s*$)))")) then _say("wrapped") end
  end;
`;

const SEARCHES = "test match capture scan splits split startswith endswith contains rindex indices";
const READERS =
  "tonumber utf8bytelength explode fromdate fromdateiso8601 strptime(a) test(a;b) match(a;b) capture(a;b) scan(a;b) split(a;b) splits(a;b)";

/** Two numbers are the usual case, and take the shortest way. */
function operator(onNumbers: string, otherwise: string): string {
  return `b as $b | a as $a | if $a < "" and $b < "" and $a > true and $b > true
    then ${onNumbers} else ${otherwise} end`;
}

const comparison = (sign: string): string =>
  operator(`$a ${sign} $b`, `_pair($a; $b) | .[0] ${sign} .[1]`);

const EQUALS = `if $_hasMasks or ($a < "") != ($b < "") then _equals($a; $b) else $a == $b end`;

/** Each builtin with its new body, in which every name still has jq's own meaning. */
const REDEFINED: Record<string, string> = {
  // A list or an object on the left is not bound to a variable, which would copy it at each step.
  "_plus(a;b)": `b as $b | if $b >= [] or $b <= true then a + $b
    elif $b >= "" then _join(a; $b)
    else a as $a | if $a < "" and $a > true then $a + $b | _exact($a) else _arithmetic($a; $b; add; true) end end`,
  "_minus(a;b)": operator("$a - $b | _exact($a)", "_arithmetic($a; $b; .[0] - .[1]; true)"),
  "_multiply(a;b)": operator(
    "$a * $b | _exact(0)",
    `if $_pads and $a == "0" then $a * $b
    else _arithmetic($a; $b; if max >= "" and any(.[]; _isAmount) then _say("text") end | .[0] * .[1]; false) end`,
  ),
  "_divide(a;b)": operator("$a / $b | _exact(0)", "_arithmetic($a; $b; .[0] / .[1]; false)"),
  "_mod(a;b)": operator("$a % $b | _exact($a)", "_arithmetic($a; $b; .[0] % .[1]; true)"),
  _negate: "-(_number // .)",
  "_equal(a;b)": `b as $b | a as $a | ${EQUALS}`,
  "_notequal(a;b)": `b as $b | a as $a | ${EQUALS} | not`,
  "_less(a;b)": comparison("<"),
  "_lesseq(a;b)": comparison("<="),
  "_greater(a;b)": comparison(">"),
  "_greatereq(a;b)": comparison(">="),
  "IN(a)": "any(_equals(a; .); .)",
  "IN(a;b)": "any(_equals(a; b); .)",
  "index(a)": `a as $a | _search($a) | index($a) // if type == "array" and ($a | _number)
    then map(_equals(.; $a)) | index(true) else null end`,
  "inside(a)": "_read | inside(a)",
  add: `[.[]] | if length == 0 or any(limit(100; .[]); . >= []) then add
    elif min > true and max < "" then _sum
    else (_numbers | values | map(values) | _sum) // (map(values) |
      if any(.[]; _isMask) and all(.[]; _isMask or _number) then _say("mask") else _doubtAmounts end | add) end`,
  length: "_counted | length",
  sort: "_sort_by_impl(_ordered)",
  min: "_min_by_impl(_ordered)",
  max: "_max_by_impl(_ordered)",
  "sort_by(a)": "_sort_by_impl(map([a]) | _ordered)",
  "min_by(a)": "_min_by_impl(map([a]) | _ordered)",
  "max_by(a)": "_max_by_impl(map([a]) | _ordered)",
  unique: "_groups(.) | map(.[0])",
  "unique_by(a)": "_groups(a) | map(.[0])",
  "group_by(a)": "_groups(a)",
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

/** A `+` with a literal or `tostring` on either side joins text on purpose, as interpolation does. */
const MAY_ADD = /(?<!(?:(?<!\.)"[^"]*"|tostring\s*\)?)\s*)\+(?!\s*")/;

/** What goes before `filter`, to run it on the JSON `input`. */
export function preludeFor(filter: string, input: Buffer, reportsFound = false): string {
  const facts = {
    _hasMasks: ["[redacted]", "[withheld because", "mtk_", "****"].some((it) => input.includes(it)),
    _adds: MAY_ADD.test(filter),
    // `"0" * n` pads a code, whereas `.price * n` multiplies even when the price is "0".
    _pads: /"0"\s*\*/.test(filter),
    _reportsFound: reportsFound,
  };
  const bindings = Object.entries(facts).map(([name, value]) => `${value} as $${name} |`);
  return `${bindings.join(" ")} ${DEFINITIONS}\n`;
}
