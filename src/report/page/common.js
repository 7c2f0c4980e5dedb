// Users' text goes into the page only as text nodes.
const report = JSON.parse(document.getElementById("data").textContent);
const kernels = report.profile?.kernels ?? [];

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const digits = (value) => value.toFixed(value < 9.995 ? 2 : value < 99.95 ? 1 : 0);
const timeText = (us) =>
  us >= 1e4 ? `${digits(us / 1e3)} ms` : us >= 0.1 ? `${digits(us)} \u00b5s` : `${digits(us * 1e3)} ns`;
const shareText = (part, whole) => `${Math.round((100 * part) / whole)}%`;
const countText = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function bytesText(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return power === 0 ? `${Math.round(bytes)} B` : `${digits(bytes / 1024 ** power)} ${"KMG"[power - 1]}iB`;
}

const placeText = (place) => `${place.file.split("/").pop()}:${place.line}`;
const samePlace = (one, other) => one.line === other.line && one.file === other.file;
const meanTime = (kernel, cost) => cost.busy_us / Math.max(kernel.cores[cost.cores].used, 1);
const sourceText = (place) => report.sources[place.file]?.lines?.[place.line - 1]?.trim() ?? "";
const ranksOf = (kernel) => kernels.filter((other) => other.kernel === kernel.kernel && other.blocks === kernel.blocks);

function pipeName(kernel, cost) {
  const kind = kernel.cores[cost.cores].kind;
  return kind === "server" ? cost.pipe : `${kind} ${cost.pipe}`;
}

// Everything that names a line does so with one of these.
function placeButton(place) {
  if (!place) return element("span", { className: "note" }, "no source line");
  const onclick = () => choosePlace(place, { scrollsPage: true });
  return element("button", { className: "place", title: `${place.file}:${place.line}`, onclick }, placeText(place));
}
