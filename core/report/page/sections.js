// The page's sections, for the tests that the filters let through.

const data = JSON.parse(document.getElementById("data").textContent);
const filters = document.getElementById("filters");
const VERDICTS = {error: "could not run", fail: "failed", xfail: "failed as expected",
                  pass: "passed", skip: "skipped"}; // the gravest first
const CHOICES = ["verdict", "op", "dtype", "device"];
const PAGE = 50; // of a long list, at a time

const tests = data.tests.sort((a, b) => (a.folded ? 1e9 : a.at) - (b.folded ? 1e9 : b.at));
const byPlace = new Map(tests.map(test => [test.at, test]));
for (const list of ["problems", "times", "candidates", "curves"]) {
  for (const test of tests) test[list] = [];
  for (const record of data[list]) (record.test = byPlace.get(record.at))[list].push(record);
}
for (const test of tests) test.dtype = test.dtype || "all";

const distinct = (list, key) => [...new Set(list.map(each => each[key]))];
const weight = list => list.reduce((sum, test) => sum + (test.folded || 1), 0);
const pairs = values => Object.entries(values || {})
  .map(([name, value]) => `${name}=${value === null ? "none" : value}`).join(" ");
const shapesOf = line => line.shapes.map(shape => shape.join("x") || "()").join(":");
const nameOf = test => test.folded ? counted(test.folded, "more test") : test.test;
const titleOf = test =>
  `${nameOf(test) === test.op ? "" : `${nameOf(test)} · `}${test.op} ${test.dtype} on ${test.device}`;
const badge = status => html("b", {class: status}, status.toUpperCase(), " ");

function caseOf(line) {
  if (!line.shapes.length) return "";
  return [shapesOf(line), pairs(line.attrs), line.variant !== "call" && line.variant,
          pairs(line.params), line.pattern && `pattern ${line.pattern}`,
          line.layout && line.layout !== "dense" && `layout ${line.layout}`].filter(Boolean).join(", ");
}

function paged(items, draw, holder = html("div", {}), wrap = node => node) {
  let shown = 0;
  const more = html("button", {click: showMore});
  function showMore() {
    fill(holder, {}, items.slice(shown, shown += PAGE).map(draw));
    more.textContent = `Show more (${items.length - shown} left)`;
    more.hidden = shown >= items.length;
  }
  showMore();
  return [wrap(holder), more];
}

function table(headings, items, cellsOf) {
  const row = (tag, cells) => html("tr", {}, cells.map(cell => html(tag, {}, cell)));
  return html("div", {class: "scroll"},
    paged(items, item => row("td", cellsOf(item)), html("table", {class: "list"}, row("th", headings))));
}

function section(id, heading, omitted, ...content) {
  return html("section", {id}, html("h2", {}, heading), ...content, omitted && html("p", {class: "faint"},
    `The page had no room for ${omitted.toLocaleString("en")} more; the result files have them.`));
}

function matrixCell(members, choice) {
  if (!members.length) return html("td", {});
  const verdict = Object.keys(VERDICTS).find(each => members.some(test => test.verdict === each));
  const share = weight(members.filter(test => test.verdict === verdict)), all = weight(members);
  const cases = members.reduce((sum, test) => sum + (test.cases || 0), 0);
  return html("td", {}, html("button", {
    class: verdict, click: () => choose(choice),
    title: `${share} of ${counted(all, "test")} ${VERDICTS[verdict]}; ${counted(cases, "case")}`},
    verdict, all > 1 && ` ${share < all ? `${share}/` : ""}${all}`));
}

function matrix(shown) {
  const devices = distinct(shown, "device").map(device => ({device,
    dtypes: distinct(shown.filter(test => test.device === device), "dtype")
      .sort((a, b) => a.localeCompare(b, "en", {numeric: true}))}));
  const rows = distinct(shown, "op").sort().map(op => {
    const ofOp = shown.filter(test => test.op === op);
    return html("tr", {}, html("th", {scope: "row"}, op), devices.map(({device, dtypes}) =>
      dtypes.map(dtype => matrixCell(ofOp.filter(test => test.device === device && test.dtype === dtype),
                                     {op, dtype, device}))));
  });
  return section("matrix", "Operators, dtypes and devices", 0, html("div", {class: "scroll"},
    html("table", {class: "matrix"},
      html("tr", {}, html("td", {}),
           devices.map(({device, dtypes}) => html("th", {colspan: dtypes.length}, device))),
      html("tr", {}, html("td", {}),
           devices.map(({dtypes}) => dtypes.map(dtype => html("th", {scope: "col"}, dtype)))),
      rows)));
}

function problem(line) {
  const both = [line, line.original].filter(Boolean), test = line.test;
  const notes = [
    line.shapes.length && `Shape ${caseOf(line)}.`,
    line.original && `Shrunk from ${shapesOf(line.original)}.`,
    line.status === "xfail" && `Expected${test.xfail_reason ? `: ${test.xfail_reason}` : ""}.`,
    line.flaky && "Flaky: alone in a fresh worker the case passes.",
    line.dump && `Tensors: ${line.dump}`];
  const maps = both.filter(each => each.map).map(each => badMap(each.map, shapesOf(each)));
  return html("article", {class: line.status}, html("h3", {}, badge(line.status), titleOf(test)),
    html("p", {class: "faint"}, notes.filter(Boolean).join(" ")),
    html("pre", {}, line.fault && `${line.fault}: `, line.message),
    line.replay && html("pre", {class: "replay", title: "Replays this failure"}, line.replay),
    html("div", {class: "figures"}, maps.length && html("div", {class: "maps"}, maps),
         errorChart(both.map(each => each.curve).filter(Boolean))));
}

function failures(shown) {
  const lines = shown.flatMap(test => test.problems);
  lines.sort((a, b) => (a.status === "xfail") - (b.status === "xfail"));
  return lines.length && section("failures", "Failures", data.problems_omitted, paged(lines, problem));
}

function timeRow(line) {
  const remarks = [
    line.versus && `${number(line.ratio)} times ${line.versus}'s time (${line.comparison})`,
    line.baseline_s && `${number(line.median_s / line.baseline_s)} times the baseline's`,
    line.cache === "cold" && "cold", line.noisy && "noisy"];
  const spread = 50 * (line.median_high_s - line.median_low_s) / line.median_s;
  return [titleOf(line.test), caseOf(line),
          `${time(line.median_s)}${spread >= 0 ? ` ±${spread.toFixed(1)}%` : ""}`,
          line.gb_per_s && number(line.gb_per_s), line.flop_per_s && number(line.flop_per_s / 1e9),
          line.roofline_share && `${Math.round(100 * line.roofline_share)}%`,
          remarks.filter(Boolean).join(", ")];
}

function speed(shown) {
  const lines = shown.flatMap(test => test.times);
  const charts = distinct(shown, "device").map(device =>
    roofline(device, lines.filter(line => line.test.device === device),
             line => `${titleOf(line.test)}, ${caseOf(line)}`));
  return lines.length && section("speed", "Speed", data.times_omitted,
    html("div", {class: "figures"}, charts),
    table(["Test", "Case", "Time", "GB/s", "GFLOP/s", "Of the roofline", ""], lines, timeRow));
}

// A candidate has a line for each timed case; its time is their geometric mean.
function trialsOf(test) {
  const trials = new Map();
  for (const line of test.candidates) {
    const key = pairs(line.params);
    if (!trials.has(key)) trials.set(key, {...line, logs: []});
    if (line.median_s) trials.get(key).logs.push(Math.log(line.median_s));
    else Object.assign(trials.get(key), {status: line.status, fault: line.fault});
  }
  for (const each of trials.values())
    each.seconds = each.logs.length && Math.exp(each.logs.reduce((a, b) => a + b) / each.logs.length);
  return [...trials.values()].sort((a, b) => a.trial - b.trial);
}

function search(test) {
  const trials = trialsOf(test), facts = test.search;
  const best = trials.find(each => each.best), usual = trials.find(each => each.default);
  const rank = each => each.best ? 0 : each.seconds || ENDLESS;
  const gain = best && usual && usual.seconds && usual !== best &&
    `, ${number(usual.seconds / best.seconds)} times as fast as the default`;
  const remark = each => each.status !== "pass" ? html("b", {class: each.status}, each.fault || each.status) :
    [each.best && "best", each.default && "default", each.dropped && "cut short"].filter(Boolean).join(", ");
  const ranked = [...trials].sort((a, b) => rank(a) - rank(b));
  const list = some => table(["Parameters", "Time", ""], some,
    each => [pairs(each.params), each.seconds && time(each.seconds), remark(each)]);
  return html("article", {}, html("h3", {}, titleOf(test)),
    best && html("p", {}, html("b", {class: "pass"}, pairs(best.params)), `: ${time(best.seconds)}`, gain),
    facts && html("p", {class: "faint"}, `${facts.tried} of ${counted(facts.points, "combination")} ` +
      `tried in ${time(facts.elapsed_s || 0)} (${facts.strategy}); ${facts.failed} failed.`),
    html("div", {class: "figures"}, searchChart(trials, pairs), list(ranked.slice(0, 8))),
    ranked.length > 8 && html("details", {}, html("summary", {}, "The other candidates"), list(ranked.slice(8))));
}

function tuning(shown) {
  const searched = shown.filter(test => test.candidates.length);
  return searched.length && section("tuning", "Tuning", data.candidates_omitted, paged(searched, search));
}

function testRow(test) {
  const notes = [
    test.built && "built, and not run", test.cases && counted(test.cases, "case"),
    test.verdict === "pass" && test.cases && (test.max_ulp ? `worst ${number(test.max_ulp)} ULP` : "exact"),
    test.verdict === "pass" && test.limit_share && `${number(100 * test.limit_share)}% of the limit there`,
    test.worst && `at ${test.worst}`, test.left_out && `${test.left_out} left out by requires`,
    test.skip_reason && `${test.cases ? `${test.skipped} skipped: ` : ""}${test.skip_reason}`,
    test.unrunnable && `the CPU can't run ${test.unrunnable.join(", ")}`,
    test.passes_zeros && "its tolerance would pass an all-zero output"];
  const row = html("details", {}, html("summary", {}, badge(test.verdict), titleOf(test), " ",
                                       html("span", {class: "faint"}, notes.filter(Boolean).join(", "))));
  row.addEventListener("toggle", () => row.append(errorChart(test.curves) ||
    html("p", {class: "faint"}, "There is no chart of its passing cases' error.")), {once: true});
  return row;
}

function isShown(test) {
  const wanted = filters.elements.find.value.toLowerCase();
  const words = [titleOf(test), ...test.problems.map(line => `${line.fault}: ${line.message}`)];
  return CHOICES.every(key => ["", test[key]].includes(filters.elements[key].value)) &&
         words.some(each => each.toLowerCase().includes(wanted));
}

function draw() {
  const shown = tests.filter(isShown), main = document.querySelector("main");
  main.replaceChildren();
  fill(main, {}, shown.length ? [matrix(shown), failures(shown), speed(shown), tuning(shown),
                                 section("tests", "Tests", 0, paged(shown, testRow))]
                              : [html("p", {}, "No test matches the filters.")]);
}

function choose(choice) {
  for (const key of ["find", ...CHOICES]) filters.elements[key].value = choice[key] || "";
  draw();
}

function describeRun(run) {
  const merged = data.runs.filter(each => each.shards).length + data.runs_omitted;
  const part = merged === run.shards ? `, in ${counted(run.shards, "shard")}` :
               run.shards ? `, shard ${run.shard}/${run.shards} alone` : "";
  return `opvet ${run.version} ${run.command || "run"}${part}, seed ${run.seed}, on ` +
         (run.hardware || {}).processor;
}

function drawHeader() {
  const counts = Object.entries(VERDICTS).map(([verdict, words]) =>
    [verdict, weight(tests.filter(test => test.verdict === verdict)), words]).filter(each => each[1]);
  const phrases = counts.map(([, count, words]) => `${count.toLocaleString("en")} ${words}`);
  fill(document.getElementById("summary"), {}, [
    counts.map(([verdict], i) => [i && ", ", html("b", {class: verdict}, phrases[i])]),
    ` (${counted(data.checked, "case")} checked)`]);
  fill(document.getElementById("runs"), {},
       [...new Set(data.runs.map(describeRun))].map(line => [line, html("br", {})]));
  document.title = `opvet: ${phrases.join(", ")}`;
}

for (const key of CHOICES)
  fill(filters.elements[key], {}, distinct(tests, key).sort().map(value => html("option", {}, value)));
fill(filters, {input: draw, submit: event => event.preventDefault(),
               reset: event => (event.preventDefault(), choose({}))}, []);
drawHeader();
draw();
