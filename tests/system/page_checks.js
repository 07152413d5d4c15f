// Uses a report's page as a reader would, and puts the outcome in its title. See reports.sh.

const all = selector => [...document.querySelectorAll(selector)];
const words = selector => all(selector).map(node => node.textContent).join("|");

function same(got, expected) {
  if (got !== expected) throw new Error(`got ${got}, not ${expected}`);
}

function has(selector, part) {
  if (!words(selector).includes(part)) throw new Error(`no ${part} in ${words(selector)}`);
}

function enter(name, value) {
  const field = document.querySelector(`[name=${name}]`);
  field.value = value;
  field.dispatchEvent(new Event("input", {bubbles: true}));
}

async function storedSample() {
  has("#summary", "1 could not run, 2 failed, 1 failed as expected, 3 passed, 1 skipped");
  has("#runs", "in 2 shards");
  same(words("#matrix button"), "error 1/8");
  same(all("#speed circle").length, 2);
  same(all("#speed polyline").length, 1);
  same(all("#speed .stem").length, 2);
  same(all("#tuning circle").length, 2);
  same(all("#tuning circle.best").length, 1);
  has("#tuning tr:last-child", "FROM=7mismatch");
  has("#failures .xfail", "ticket 412");

  enter("verdict", "fail");
  same(words("#tests b"), "FAIL |FAIL ");
  enter("find", "THE LAST 4");
  same(all("#failures article").length, 1);
  has("#failures .replay", "--test bad --case 'op=selu device=cpu dtype=float32 shape=4x7");
  const cells = [...all(".map")[1].querySelectorAll("rect")];
  same(cells.map(cell => +cell.classList.contains("bad")).join(""), "0".repeat(24) + "1".repeat(8));
  const limitAt = Math.min(...Array.from(all("#failures .limit")[0].points, point => point.y));
  same(all("#failures circle.bad").some(dot => dot.cy.baseVal.value < limitAt), true);
  same(all("#failures circle.dot").every(dot => dot.cy.baseVal.value > limitAt), true);
  enter("find", "no such words");
  has("main", "No test matches");

  all("[type=reset]")[0].click();
  same(all("#tests details").length, 8);
  const good = all("#tests details").find(row => row.textContent.includes("good"));
  await new Promise(opened => {
    good.addEventListener("toggle", opened);
    good.querySelector("summary").click();
  });
  has("#tests details[open] circle", "off by 0.497 ULP");
}

async function markup() {
  has("#failures h3", "<\/script><img src=x onerror=alert(1)><\!--&amp;\"");
  has("#failures .error pre", "#error <b>]]>");
  same(all("img, pre b").length, 0);
  same(performance.getEntriesByType("resource").length, 0);

  same(words("#matrix [scope=row]"), "equal|selu");
  all("#matrix button.pass")[0].click();
  same(words("#matrix [scope=row]"), "equal");
  same(all("#tests details").length, 1);
  same(all("#failures").length, 0);
}

function check(steps) {
  steps().then(() => document.title = "all is well", error => document.title = error.message);
}
