// One file at a time, with each line's cost in the margin.
class Source {
  static ROW = 18;
  static BLOCK = 100; // rows, which the browser lays out only when they come into view

  constructor() {
    this.box = byId("source");
    this.rows = [];
    const lastParts = (path) => path.split("/").slice(-2).join("/");
    const files = Object.entries(report.sources).map(([value, { name }]) =>
      element("option", { value, title: value }, lastParts(name)),
    );
    byId("file").append(...files);
    byId("file").onchange = () => this.open(byId("file").value);
    byId("source-section").hidden = files.length === 0;
  }

  show(kernel, place) {
    this.kernel = kernel;
    this.open(place?.file ?? byId("file").value);
    if (place) this.scrollTo(place.line);
  }

  // By line: what was called there, and what was called from there.
  costsIn(file) {
    const costs = new Map();
    for (const cost of this.kernel?.lines ?? []) {
      for (const line of new Set(cost.stack.filter((place) => place.file === file).map((place) => place.line))) {
        if (!costs.has(line)) costs.set(line, { isOwn: false, pipes: new Map() });
        const entry = costs.get(line);
        const name = pipeName(this.kernel, cost);
        const us = (entry.pipes.get(name)?.us ?? 0) + meanTime(this.kernel, cost);
        entry.pipes.set(name, { name, pipe: cost.pipe, us });
        entry.isOwn ||= samePlace(cost.stack[0], { file, line });
      }
    }
    return costs;
  }

  // Pipes work side by side, so a line shows its busiest and not their sum.
  margin(place, cost) {
    if (!cost) return element("span", { className: "cost" });
    const pipes = [...cost.pipes.values()].sort((one, other) => other.us - one.us);
    const { pipe, us } = pipes[0];
    const button = element("button", { className: cost.isOwn ? "cost" : "cost caller" });
    button.textContent = `${pipe} ${timeText(us).padStart(7)}`;
    button.title = pipes.map((one) => `${one.name}: ${timeText(one.us)}`).join("\n");
    button.onclick = () => choosePlace(place, { scrollsSource: false });
    const tint = `color-mix(in srgb, var(--${pipe}) ${cost.isOwn ? 50 : 18}%, transparent)`;
    button.style.backgroundImage = `linear-gradient(${tint}, ${tint})`;
    button.style.backgroundSize = `${Math.min(100, (100 * us) / this.kernel.task_us)}% 100%`;
    return button;
  }

  open(file) {
    this.file = byId("file").value = file;
    const lines = report.sources[file]?.lines;
    const costs = this.costsIn(file);
    this.rows = (lines ?? []).map((text, at) =>
      element(
        "div",
        { className: "row" },
        this.kernel ? this.margin({ file, line: at + 1 }, costs.get(at + 1)) : "",
        element("span", { className: "line" }, String(at + 1)),
        element("span", { className: /^\s*(\/\/|\/\*|\* )/.test(text) ? "text comment" : "text" }, text),
      ),
    );
    this.box.replaceChildren(lines ? "" : "This file could not be read, or was too large for the page.");
    for (let first = 0; first < this.rows.length; first += Source.BLOCK) {
      const block = element("div", { className: "block" }, ...this.rows.slice(first, first + Source.BLOCK));
      block.style.height = `${block.childElementCount * Source.ROW}px`;
      this.box.append(block);
    }
  }

  scrollTo(line) {
    this.box.scrollTop = (line - 0.5) * Source.ROW - this.box.clientHeight / 2;
  }

  choose(place, scrolls) {
    this.box.querySelector(".chosen")?.classList.remove("chosen");
    if (!place) return;
    if (place.file !== this.file) this.open(place.file);
    this.rows[place.line - 1]?.classList.add("chosen");
    if (scrolls) this.scrollTo(place.line);
  }
}
