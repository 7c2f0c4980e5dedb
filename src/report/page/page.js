const MOST_LINES = 8;
const MOST_FINDINGS = 500;
const timeline = new Timeline();
const source = new Source();
let shownKernel = null;

function choosePlace(place, { marksSlices = true, scrollsSource = true, scrollsPage = false } = {}) {
  source.choose(place, scrollsSource);
  timeline.mark(marksSlices ? place : null);
  for (const row of byId("lines").rows) {
    row.classList.toggle("chosen", Boolean(place && row.place && samePlace(row.place, place)));
  }
  if (place && scrollsPage) byId("source").scrollIntoView({ block: "nearest" });
}

function swatch(pipe) {
  const made = element("span", { className: "swatch" });
  made.style.background = `var(--${pipe})`;
  return made;
}

const sentence = (text) => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
const withMicro = (text) => text.replace(/(\d) us\b/g, "$1 \u00b5s");

function showSummary(kernel) {
  const { bound, reason, communication, advice, caveats } = kernel.diagnosis;
  const several = `; the slowest of ${kernel.launches} launches, which take ${timeText(kernel.total_us)} in all`;
  byId("time").textContent = timeText(kernel.task_us);
  byId("launches").textContent = `modelled, for ${countText(kernel.blocks, "block")}`;
  if (kernel.launches > 1) byId("launches").append(several);
  byId("bound").textContent = `Bound by ${bound}.`;
  byId("reason").textContent = sentence(withMicro(reason));
  byId("communication").textContent = sentence(withMicro(communication));
  byId("communication").hidden = !communication;
  const items = advice.map(({ topic, text, line }) =>
    element(
      "li",
      {},
      element("span", { className: "badge topic" }, topic),
      " ",
      placeButton(kernel.lines[line]?.stack[0]),
      " ",
      sentence(withMicro(text)),
    ),
  );
  const none = element("li", { className: "note" }, "None: the model sees no change that would save much.");
  byId("advice").replaceChildren(...(items.length ? items : [none]));
  byId("caveats").replaceChildren(...caveats.map((text) => element("li", {}, `Caveat: ${text}.`)));
}

function showPipes(kernel) {
  const rows = kernel.cores.flatMap((use) => {
    const isServer = use.kind === "server";
    const pipes = Object.entries(use.busy_us).filter(([pipe]) => !isServer || pipe === "link");
    const times = `${timeText(use.mean_us)} on average and ${timeText(use.longest_us)} at most`;
    const note = isServer ? "of the collectives" : `${use.used} of ${use.on_chip} cores, ${times}`;
    const title = element("p", { className: "cores" }, `${use.kind} `, element("span", { className: "note" }, note));
    const bars = pipes.map(([pipe, us]) => {
      const bar = element("div", {});
      Object.assign(bar.style, { width: `${(100 * us) / kernel.task_us}%`, background: `var(--${pipe})` });
      const figure = (text) => element("span", { className: "number" }, text);
      const figures = [figure(timeText(us)), figure(shareText(us, kernel.task_us))];
      return element("div", { className: "use" }, pipe, element("div", { className: "track" }, bar), ...figures);
    });
    return bars.length ? [title, ...bars] : [];
  });
  byId("pipes").replaceChildren(...rows);
}

function showLines(kernel, costs) {
  const rows = costs.map((cost) => {
    const size = cost.gm_bytes ? ` \u00d7 ${bytesText(cost.gm_bytes / cost.calls)}` : "";
    return element(
      "tr",
      { place: cost.stack[0], title: cost.stack.map(placeText).join(" from ") },
      element("td", {}, placeButton(cost.stack[0])),
      element("td", {}, cost.api),
      element("td", {}, swatch(cost.pipe), pipeName(kernel, cost)),
      element("td", { className: "number" }, timeText(meanTime(kernel, cost))),
      element("td", { className: "number" }, cost.calls.toLocaleString("en") + size),
    );
  });
  byId("lines").replaceChildren(...rows);
}

function showKernel(kernel) {
  shownKernel = kernel;
  const costs = [...kernel.lines].sort((one, other) => meanTime(kernel, other) - meanTime(kernel, one));
  document.title = `${kernel.kernel}: ascrig profile`;
  showSummary(kernel);
  showPipes(kernel);
  showLines(kernel, costs.slice(0, MOST_LINES));
  showRoofline(kernel);
  timeline.mark(null);
  timeline.show(kernel, byId("scope").value === "ranks");
  source.show(kernel, costs.find((cost) => cost.stack.length > 0)?.stack[0]);
}

function offerRanks(slowest) {
  const ranks = ranksOf(slowest);
  const optionFor = (kernel) =>
    element("option", { selected: kernel === slowest }, `${kernel.rank}: ${timeText(kernel.task_us)}`);
  byId("rank").replaceChildren(...ranks.map(optionFor));
  byId("rank").onchange = () => showKernel(ranks[byId("rank").selectedIndex]);
  byId("rank-label").hidden = ranks.length === 1 && slowest.rank === 0;
  byId("scope").hidden = ranks.length === 1;
  byId("scope").value = ranks.length === 1 ? "cores" : "ranks";
  showKernel(slowest);
}

function offerKernels() {
  const slowestFirst = [...kernels].sort((one, other) => other.total_us - one.total_us);
  const offered = new Map();
  for (const kernel of slowestFirst) {
    const name = `${kernel.kernel}, ${countText(kernel.blocks, "block")}`;
    if (offered.has(name)) continue;
    offered.set(name, kernel);
    byId("kernel").append(element("option", { value: name }, `${name}: ${timeText(kernel.total_us)}`));
  }
  byId("kernel").onchange = () => offerRanks([...offered.values()][byId("kernel").selectedIndex]);
  byId("scope").onchange = () => timeline.show(shownKernel, byId("scope").value === "ranks");
  offerRanks(slowestFirst[0]);
}

function findingElement({ severity, rule, message, hint, locations, kernel, cores, count }) {
  const detail = (...children) => element("p", { className: "detail" }, ...children);
  const extent = [kernel && `in kernel ${kernel}`, cores && `on ${cores}`, count > 1 && `${count} times`];
  return element(
    "div",
    { className: "finding" },
    element("p", {}, element("span", { className: `badge ${severity}` }, `${severity}: ${rule}`), ` ${message}`),
    ...locations.map((place) => detail(placeButton(place.line ? place : null), ` ${place.role}`)),
    detail(element("span", { className: "note" }, extent.filter(Boolean).join(", "))),
    hint ? detail(`Hint: ${hint}`) : "",
  );
}

function showFindings() {
  const { verdict, message, findings } = report;
  byId("verdict").textContent = verdict;
  byId("verdict").classList.add(verdict);
  byId("findings").hidden = findings.length === 0 && !message;
  byId("message").hidden = !message;
  byId("message").textContent = message ?? "";
  const errorsFirst = [...findings].sort((one, other) => (other.severity === "error") - (one.severity === "error"));
  byId("finding-list").append(...errorsFirst.slice(0, MOST_FINDINGS).map(findingElement));
  if (findings.length > MOST_FINDINGS) byId("finding-list").append(`And ${findings.length - MOST_FINDINGS} more.`);
}

showFindings();
document.addEventListener("keydown", (event) => event.key === "Escape" && choosePlace(null));
if (kernels.length > 0) {
  const omitted = report.profile.launches_omitted ? ` ${report.profile.launches_omitted} launches are left out.` : "";
  byId("chip").append(`Modelled for the ${report.profile.chip}, not measured: the timing page of ascrig's manual has the error.`, omitted);
  offerKernels();
} else {
  document.body.classList.add("unprofiled");
  byId("nothing").hidden = false;
  source.show(null, report.findings.flatMap(({ locations }) => locations).find(({ line }) => line));
}
