// Elements and pictures. Every string from the results becomes a text node, and never markup.
"use strict";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(2)) if (child) node.append(child);
  return node;
}

const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const ENDLESS = 1e300;

function number(value) {
  if (value >= ENDLESS) return "inf";
  const isPlain = value === 0 || (value >= 1e-3 && value < 1e5);
  return isPlain ? String(+value.toPrecision(3))
                 : value.toExponential(2).replace(/\.?0*e\+?/, "e");
}

function time(seconds) {
  const [unit, size] = [["s", 1], ["ms", 1e-3], ["µs", 1e-6]].find(each => seconds >= each[1]) ||
                       ["ns", 1e-9];
  return `${number(seconds / size)} ${unit}`;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// An axis gives a value's place from 0 to 1. Zero and infinity lie at its ends.
function logAxis(name, values, label = number) {
  const logs = values.filter(value => value > 0 && value < ENDLESS).map(Math.log10);
  const low = logs.length ? Math.floor(logs.reduce((a, b) => Math.min(a, b)) - 0.01) : -1;
  const high = logs.length ? Math.ceil(logs.reduce((a, b) => Math.max(a, b)) + 0.01) : 1;
  const step = Math.ceil((high - low) / 6), ticks = [];
  for (let power = Math.ceil(low / step) * step; power <= Math.min(high, 299); power += step)
    ticks.push(10 ** power);
  const place = value => value >= ENDLESS ? 1 :
    Math.min(Math.max((Math.log10(value) - low) / (high - low), 0), 1);
  return {name, ticks, label, place, low: 10 ** low, high: 10 ** high};
}

function countAxis(name, most) {
  const step = Math.ceil(most / 6), ticks = [];
  for (let tick = step; tick <= most; tick += step) ticks.push(tick);
  return {name, ticks, label: String, place: value => value / (most + 1)};
}

// `lines` are lists of [x, y]; a dot is {x, y, kind, tip}, and may have a stem up to another y.
function chart(caption, across, up, lines, dots, width = 500, height = 230) {
  const left = 64, right = 18, top = 10, bottom = 36;
  const x = value => (left + across.place(value) * (width - left - right)).toFixed(1);
  const y = value => (height - bottom - up.place(value) * (height - top - bottom)).toFixed(1);
  const text = (words, anchor, attributes) =>
    svg("text", {"text-anchor": anchor, ...attributes}, words);
  return html("figure", {style: `width: ${width}px`}, html("figcaption", {}, caption),
    svg("svg", {width, height, viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": caption},
      across.ticks.map(tick => [
        svg("line", {class: "grid", x1: x(tick), x2: x(tick), y1: top, y2: height - bottom}),
        text(across.label(tick), "middle", {x: x(tick), y: height - bottom + 15})]),
      up.ticks.map(tick => [
        svg("line", {class: "grid", x1: left, x2: width - right, y1: y(tick), y2: y(tick)}),
        text(up.label(tick), "end", {x: left - 7, y: y(tick), dy: 4})]),
      text(across.name, "middle", {x: (left + width - right) / 2, y: height - 4}),
      text(up.name, "middle", {transform: `translate(10 ${(height - bottom + top) / 2}) rotate(-90)`}),
      lines.map(line => svg("polyline", {
        class: "limit", points: line.map(point => `${x(point[0])},${y(point[1])}`).join(" ")})),
      dots.map(dot => dot.stem && svg("path", {
        class: "stem", d: `M${x(dot.x)} ${y(dot.y)}V${y(dot.stem)}m-4 0h8`})),
      dots.map(dot => svg("circle", {
        class: dot.kind, cx: x(dot.x), cy: y(dot.y), r: dot.kind === "best" ? 5 : 3},
        svg("title", {}, dot.tip)))));
}

function errorChart(curves) {
  const points = curves.flatMap(each => each.points).sort((a, b) => a[0] - b[0]);
  if (!points.length) return null;
  const limits = points.filter(point => point[2] > 0).map(point => [point[0], point[2]]);
  const across = logAxis(curves[0].of === "input" ? "|first input|" : "|expected value|",
                         points.map(point => point[0]));
  // An error near zero, or a limit far above its error, would squash the rest: those lie on the edge.
  const up = logAxis("ULPs", points.flatMap(([, error, limit]) =>
    [Math.max(error, 0.02), Math.min(limit, 900 * Math.max(error, 1))]));
  if (limits.length === 1) limits.push([limits[0][0] * 2, limits[0][1]]);
  const dots = points.map(([x, y, limit, isBad]) => ({
    x, y, kind: isBad ? "bad" : "dot",
    tip: `at ${number(x)}: off by ${number(y)} ULP, limit ${number(limit)}`}));
  const caption = "Error against magnitude; the line is the limit." +
    (points.some(point => point[1] >= ENDLESS) ? " NaN and infinity lie on the top edge." : "");
  return chart(caption, across, up, [limits], dots);
}

function badMap(map, shapes) {
  const columns = map.bad[0].length, rows = map.bad.length, [height, width] = map.cell;
  const across = Math.min(18, Math.floor(480 / columns)), down = Math.min(18, Math.floor(200 / rows));
  const span = (i, size, end) =>
    size === 1 ? `${i}` : `${i * size} to ${Math.min((i + 1) * size, end) - 1}`;
  const cells = map.bad.map((digits, row) => Array.from(digits, (digit, column) => {
    const box = {x: column * across, y: row * down, width: across - 1, height: down - 1};
    if (digit === "0") return svg("rect", {class: "good", ...box});
    return svg("rect", {class: "bad", opacity: 0.5 + digit / 18, ...box}, svg("title", {},
      `row ${span(row, height, map.rows)}, column ${span(column, width, map.columns)}`));
  }));
  const caption = `Bad elements at shape ${shapes}: ${counted(map.rows, "row")} of ` +
    map.columns.toLocaleString("en") + (height * width > 1 ? `, ${height} x ${width} a cell` : "");
  return html("figure", {}, html("figcaption", {}, caption),
    svg("svg", {class: "map", width: columns * across, height: rows * down, role: "img",
                viewBox: `0 0 ${columns * across} ${rows * down}`, "aria-label": caption}, cells));
}

// A device's limits depend on a case's size, so each dot has a stem up to its own.
function roofline(device, times, describe) {
  const drawn = times.filter(each => each.flop_per_s && each.gb_per_s);
  if (!drawn.length) return null;
  const dots = drawn.map(each => ({
    x: each.flop_per_s / each.gb_per_s / 1e9, y: each.flop_per_s / 1e9, kind: "dot",
    stem: each.roofline_share && each.flop_per_s / 1e9 / each.roofline_share,
    tip: `${describe(each)}: ${time(each.median_s)}`}));
  const most = key => drawn.reduce((best, each) => Math.max(best, each[key] || 0), 0);
  const rate = most("roofline_gb_per_s"), peak = most("roofline_flop_per_s") / 1e9;
  const across = logAxis("operations a byte", [...dots.map(dot => dot.x), peak / rate]);
  const roof = rate && peak ? [[across.low, across.low * rate], [peak / rate, peak], [across.high, peak]] : [];
  const up = logAxis("GFLOP/s", [...dots.map(dot => dot.y), ...roof.map(point => point[1])]);
  return chart(`The roofline of ${device} at its best. A stem ends at the limit for that case's size.`,
               across, up, [roof], dots, 560, 280);
}

function searchChart(trials, describe) {
  const timed = trials.filter(each => each.seconds);
  if (!timed.length) return null;
  let least = Infinity;
  const steps = timed.flatMap(each => {
    const before = least;
    least = Math.min(least, each.seconds);
    return [[each.trial, before < Infinity ? before : least], [each.trial, least]];
  });
  const dots = timed.map(each => ({
    x: each.trial, y: each.seconds, kind: each.best ? "best" : each.dropped ? "dim" : "dot",
    tip: `${describe(each.params)}: ${time(each.seconds)}`}));
  return chart("Each candidate's time; the line is the best so far.",
               countAxis("trial", trials[trials.length - 1].trial),
               logAxis("time", timed.map(each => each.seconds), time), [steps], dots);
}
