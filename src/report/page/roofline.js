// Operations a second against operations a byte, both by powers of ten. Rates are for each microsecond until shown.
function showRoofline(kernel) {
  const roof = kernel.roofline;
  const svg = byId("roofline");
  const tera = (rate) => (rate < 1e5 ? `${digits(rate / 1e3)} G` : `${digits(rate / 1e6)} T`);
  const units = [
    { name: "cube", pipe: "mac", done: roof.cube_operations, peak: roof.cube_operations_per_us },
    { name: "vector", pipe: "vec", done: roof.vector_operations, peak: roof.vector_operations_per_us },
  ].filter((unit) => unit.done > 0 && unit.peak > 0);
  const memories = [
    { name: "HBM", bytes: roof.hbm_bytes, peak: roof.hbm_bytes_per_us },
    { name: "L2", bytes: roof.requested_bytes, peak: roof.l2_bytes_per_us, isDashed: true },
  ];
  const rateOf = (amount) => amount / kernel.task_us;
  const use = (amount, peak) => `${shareText(rateOf(amount), peak)} of its peak`;
  const summary = [
    ...units.map(({ name, done, peak }) => `${name} ${tera(rateOf(done))}op/s, ${use(done, peak)}`),
    ...memories.map(({ name, bytes, peak }) => `${name} ${bytesText(bytes)}, ${use(bytes, peak)}`),
  ].join("; ");
  const points = units.flatMap((unit) =>
    memories
      .filter(({ bytes }) => bytes > 0)
      .map((memory) => ({ unit, memory, x: unit.done / memory.bytes, y: rateOf(unit.done) })),
  );
  const legend = points.length
    ? " A dot counts the bytes of HBM, and a ring all that the cores moved."
    : " There is no roofline without both arithmetic and traffic.";
  byId("roofline-text").textContent = `Over the whole launch: ${summary}.${legend}`;
  svg.setAttribute("aria-label", summary);
  svg.replaceChildren();
  svg.toggleAttribute("hidden", points.length === 0);
  if (points.length === 0) return;

  const add = (tag, attributes, text = "") => {
    const made = svg.appendChild(document.createElementNS(svg.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.textContent = text;
  };
  const axisFor = (values, start, end) => {
    const low = Math.floor(Math.log10(Math.min(...values) / 2));
    const high = Math.ceil(Math.log10(Math.max(...values) * 2));
    const powers = Array.from({ length: high - low + 1 }, (_, at) => low + at);
    const at = (value) => start + ((end - start) * (Math.log10(value) - low)) / (high - low);
    return { powers, least: 10 ** low, at };
  };
  const [left, right, top, bottom] = [44, 468, 18, 218];
  const ridges = units.flatMap((unit) => memories.map((memory) => unit.peak / memory.peak));
  const across = axisFor([...points.map(({ x }) => x), ...ridges.map((x) => x / 2), ...ridges], left, right);
  const up = axisFor([...points.map(({ y }) => y), ...units.flatMap(({ peak }) => [peak, peak / 10])], bottom, top);
  const powerText = (power) => (Math.abs(power) < 4 ? (10 ** power).toFixed(Math.max(0, -power)) : `1e${power}`);
  for (const power of across.powers) {
    const x = across.at(10 ** power);
    add("line", { class: "grid", x1: x, x2: x, y1: top, y2: bottom });
    add("text", { x, y: bottom + 13, "text-anchor": "middle" }, powerText(power));
  }
  for (const power of up.powers) {
    const y = up.at(10 ** power);
    add("line", { class: "grid", x1: left, x2: right, y1: y, y2: y });
    add("text", { x: left - 5, y: y + 3, "text-anchor": "end" }, powerText(power - 6));
  }
  add("text", { x: (left + right) / 2, y: bottom + 28, "text-anchor": "middle" }, "operations a byte");
  add("text", { x: 4, y: 9 }, "Top/s, modelled");

  const highest = Math.max(...units.map(({ peak }) => peak));
  for (const { name, peak, isDashed } of memories) {
    const start = Math.max(across.least, up.least / peak);
    const [x1, y1, x2, y2] = [across.at(start), up.at(start * peak), across.at(highest / peak), up.at(highest)];
    add("line", { class: "roof", x1, y1, x2, y2, stroke: "var(--mte2)", "stroke-dasharray": isDashed ? "5 4" : "none" });
    const angle = (Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI;
    const transform = `translate(${x1 + 0.75 * (x2 - x1)} ${y1 + 0.75 * (y2 - y1)}) rotate(${angle})`;
    const y = isDashed ? -5 : 12;
    add("text", { class: "name", transform, y, "text-anchor": "middle" }, `${name} ${tera(peak)}B/s`);
  }
  for (const { name, pipe, peak } of units) {
    const y = up.at(peak);
    const x1 = across.at(peak / roof.l2_bytes_per_us);
    add("line", { class: "roof", x1, y1: y, x2: right, y2: y, stroke: `var(--${pipe})` });
    add("text", { class: "name", x: right - 3, y: y - 5, "text-anchor": "end" }, `${name} ${tera(peak)}op/s`);
  }
  for (const { unit, memory, x, y } of points) {
    const paint = `var(--${unit.pipe})`;
    const look = memory.isDashed ? { r: 7, fill: "none", stroke: paint, "stroke-width": 2 } : { r: 4.5, fill: paint };
    add("circle", { cx: across.at(x), cy: up.at(y), ...look });
  }
}
