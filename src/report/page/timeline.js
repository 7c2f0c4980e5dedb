// Only the rows in view are drawn, and slices that share a pixel are drawn as one.
class Timeline {
  static ROW = 16;
  static AXIS = 20;
  static TALLEST = 20 + 22 * 16;
  static SHORTEST_SPAN = 0.005;

  constructor() {
    this.box = byId("timeline");
    this.canvas = byId("canvas");
    this.rows = [];
    this.marked = null; // the source line whose slices stand out
    this.box.onscroll = () => this.redraw();
    this.box.onkeydown = (event) => this.press(event);
    this.canvas.onpointerdown = (event) => this.grab(event);
    this.canvas.onpointermove = (event) => this.move(event);
    this.canvas.onpointerup = (event) => this.release(event);
    this.canvas.onpointercancel = () => (this.drag = null);
    this.canvas.onpointerleave = () => (byId("tip").hidden = true);
    this.canvas.ondblclick = () => this.zoomToChosen();
    this.canvas.addEventListener("wheel", (event) => this.turn(event), { passive: false });
    byId("zoom-in").onclick = () => this.zoom(0.5);
    byId("zoom-out").onclick = () => this.zoom(2);
    byId("zoom-fit").onclick = () => this.look(0, this.end);
    new ResizeObserver(() => this.redraw()).observe(this.box);
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.redraw();
  }

  // The bytes of report::Slice, in base 64.
  static slicesOf(track) {
    if (track.unpacked) return track.unpacked;
    const text = atob(track.slices);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; ++at) bytes[at] = text.charCodeAt(at);
    const [doubles, floats, whole] = [Float64Array, Float32Array, Uint32Array].map((Type) => new Type(bytes.buffer));
    return (track.unpacked = {
      count: bytes.length / 24,
      start: (at) => doubles[3 * at],
      end: (at) => doubles[3 * at] + floats[6 * at + 2],
      busy: (at) => floats[6 * at + 3],
      line: (at) => whole[6 * at + 4],
      instructions: (at) => whole[6 * at + 5],
    });
  }

  static firstEndingAfter(slices, time) {
    let [low, high] = [0, slices.count];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (slices.end(middle) < time) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  // The server comes first, and a cube core stands above its vector cores. Pipes follow the data's way.
  static rowsOf(kernel, namesRank) {
    const use = (track) => kernel.cores[track.cores];
    const place = (track) => (use(track).kind === "server" ? -1 : track.core / use(track).on_chip);
    const flow = (track) => ["link", "mte2", "mte1", "mac", "fixpipe", "vec", "mte3"].indexOf(track.pipe);
    const isFirst = (track) => !kernel.timeline.some((other) => other.cores === track.cores && other.core < track.core);
    const tracks = kernel.timeline.filter((track) => track.slices && (!namesRank || isFirst(track)));
    tracks.sort((one, other) => place(one) - place(other) || one.cores - other.cores || flow(one) - flow(other));
    return tracks.map((track) => {
      const core = use(track).kind === "server" ? "server" : `${use(track).kind} ${track.core}`;
      return { kernel, track, core, rank: namesRank ? `rank ${kernel.rank}` : "" };
    });
  }

  show(kernel, showsRanks) {
    const shown = showsRanks ? ranksOf(kernel) : [kernel];
    this.rows = shown.flatMap((one) => Timeline.rowsOf(one, showsRanks));
    let band = 0;
    this.rows.forEach((row, at) => {
      const last = this.rows[at - 1];
      row.startsRank = row.rank !== last?.rank;
      row.startsCore = row.startsRank || row.core !== last.core;
      row.band = band += Number(showsRanks ? row.startsRank : row.startsCore);
    });
    this.left = showsRanks ? 160 : 112;
    this.end = Math.max(...shown.map((one) => one.task_us));
    const height = Timeline.AXIS + this.rows.length * Timeline.ROW;
    this.height = Math.min(height, Timeline.TALLEST);
    this.box.hidden = this.rows.length === 0;
    byId("no-timeline").hidden = !this.box.hidden;
    this.box.style.height = `${this.height + 2}px`;
    this.canvas.style.height = `${this.height}px`;
    byId("extent").style.height = `${height - this.height}px`;
    this.box.scrollTop = 0;
    this.choose(null);
    this.look(0, this.end);
  }

  mark(place) {
    this.marked = place;
    this.redraw();
  }

  get scale() {
    return (this.canvas.clientWidth - this.left - 8) / this.span;
  }

  timeAt(x) {
    return this.from + (x - this.left) / this.scale;
  }

  look(from, span) {
    this.span = Math.min(Math.max(span, Timeline.SHORTEST_SPAN), this.end);
    this.from = Math.min(Math.max(from, 0), this.end - this.span);
    this.redraw();
  }

  zoom(factor, time = this.focusTime()) {
    const span = Math.max(this.span * factor, Timeline.SHORTEST_SPAN);
    this.look(time - ((time - this.from) * span) / this.span, span);
  }

  focusTime() {
    const time = this.chosen ? this.timesOf(this.chosen).middle : NaN;
    return time >= this.from && time <= this.from + this.span ? time : this.from + this.span / 2;
  }

  timesOf({ row, at }) {
    const slices = Timeline.slicesOf(this.rows[row].track);
    const [start, end] = [slices.start(at), slices.end(at)];
    return { start, end, middle: (start + end) / 2 };
  }

  zoomToChosen() {
    if (!this.chosen) return;
    const { start, end } = this.timesOf(this.chosen);
    this.look(start - 2 * (end - start), 5 * (end - start));
  }

  costOf({ row, at }) {
    const { kernel, track } = this.rows[row];
    return kernel.lines[Timeline.slicesOf(track).line(at)];
  }

  describe(slice) {
    const { track, core, rank } = this.rows[slice.row];
    const slices = Timeline.slicesOf(track);
    const { start, end } = this.timesOf(slice);
    const count = slices.instructions(slice.at);
    const several = ` (the longest of ${countText(count, "instruction")}, busy for ${timeText(slices.busy(slice.at))})`;
    const where = `${rank} ${core} ${track.pipe}`.trim();
    const when = `${timeText(end - start)} from ${timeText(start)}`;
    return `${this.costOf(slice).api} on ${where}: ${when}${count > 1 ? several : ""}`;
  }

  choose(slice) {
    this.chosen = slice;
    byId("slice").replaceChildren();
    this.redraw();
    if (!slice) return;
    const stack = this.costOf(slice).stack;
    const places = stack.flatMap((place, depth) => [depth === 0 ? " at " : " from ", placeButton(place)]);
    byId("slice").append(this.describe(slice), ...places);
    choosePlace(stack[0] ?? null, { marksSlices: false });
  }

  nearest(row, time) {
    const slices = Timeline.slicesOf(this.rows[row].track);
    let at = Math.min(Timeline.firstEndingAfter(slices, time), slices.count - 1);
    if (at > 0 && time - slices.end(at - 1) < slices.start(at) - time) --at;
    return { row, at };
  }

  sliceUnder({ offsetX, offsetY }) {
    const row = Math.floor((offsetY - Timeline.AXIS + this.box.scrollTop) / Timeline.ROW);
    if (offsetX < this.left || offsetY < Timeline.AXIS || row >= this.rows.length) return null;
    const time = this.timeAt(offsetX);
    const slice = this.nearest(row, time);
    const { start, end } = this.timesOf(slice);
    return Math.max(start - time, time - end) * this.scale < 3 ? slice : null;
  }

  grab(event) {
    if (event.button !== 0) return;
    this.drag = { x: event.clientX, y: event.clientY, from: this.from, top: this.box.scrollTop, hasMoved: false };
    this.canvas.setPointerCapture(event.pointerId);
  }

  move(event) {
    const tip = byId("tip");
    const slice = this.drag ? null : this.sliceUnder(event);
    tip.hidden = !slice;
    if (slice) {
      const place = this.costOf(slice).stack[0];
      tip.textContent = this.describe(slice);
      if (place) tip.append(`\n${placeText(place)}  ${sourceText(place).slice(0, 160)}`);
      tip.style.left = "0";
      tip.style.left = `${Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 24)}px`;
      tip.style.top = `${Math.min(event.clientY + 16, innerHeight - tip.offsetHeight - 4)}px`;
    }
    if (!this.drag) return;
    const [across, down] = [event.clientX - this.drag.x, event.clientY - this.drag.y];
    this.drag.hasMoved ||= Math.hypot(across, down) > 3;
    if (!this.drag.hasMoved) return;
    this.box.scrollTop = this.drag.top - down;
    this.look(this.drag.from - across / this.scale, this.span);
  }

  release(event) {
    const isClick = this.drag && !this.drag.hasMoved;
    this.drag = null;
    if (!isClick) return;
    this.choose(this.sliceUnder(event));
    if (!this.chosen) choosePlace(null);
  }

  turn(event) {
    const pixels = event.deltaMode === 0 ? 1 : Timeline.ROW;
    const across = pixels * (event.shiftKey ? event.deltaX || event.deltaY : event.deltaX);
    if (event.ctrlKey || event.metaKey) {
      const turned = Math.max(-50, Math.min(50, pixels * event.deltaY));
      this.zoom(Math.exp(turned / 100), this.timeAt(Math.max(event.offsetX, this.left)));
    } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      this.look(this.from + across / this.scale, this.span);
    } else {
      return;
    }
    event.preventDefault();
  }

  step(down, across) {
    const within = (value, count) => Math.max(0, Math.min(value, count - 1));
    let slice = this.nearest(within(Math.ceil(this.box.scrollTop / Timeline.ROW), this.rows.length), this.from);
    if (this.chosen) {
      const { row, at } = this.chosen;
      slice = across
        ? { row, at: within(at + across, Timeline.slicesOf(this.rows[row].track).count) }
        : this.nearest(within(row + down, this.rows.length), this.timesOf(this.chosen).middle);
    }
    this.choose(slice);
    const { start, end, middle } = this.timesOf(slice);
    if (end < this.from || start > this.from + this.span) this.look(middle - this.span / 2, this.span);
    const top = slice.row * Timeline.ROW;
    this.box.scrollTop = Math.max(Math.min(this.box.scrollTop, top), top + Timeline.ROW + Timeline.AXIS - this.height);
  }

  press(event) {
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const action = {
      w: () => this.zoom(0.5),
      s: () => this.zoom(2),
      a: () => this.look(this.from - this.span / 5, this.span),
      d: () => this.look(this.from + this.span / 5, this.span),
      f: () => this.zoomToChosen(),
      0: () => this.look(0, this.end),
      ArrowLeft: () => this.step(0, -1),
      ArrowRight: () => this.step(0, 1),
      ArrowUp: () => this.step(-1, 0),
      ArrowDown: () => this.step(1, 0),
      Enter: () => this.chosen && choosePlace(this.costOf(this.chosen).stack[0] ?? null, { scrollsPage: true }),
      Escape: () => this.choose(null),
    }[{ "+": "w", "=": "w", "-": "s" }[key] ?? key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      if (this.rows.length > 0) this.draw();
    });
  }

  draw() {
    const width = this.canvas.clientWidth;
    this.canvas.width = Math.round(width * devicePixelRatio);
    this.canvas.height = Math.round(this.height * devicePixelRatio);
    const pen = this.canvas.getContext("2d");
    const style = getComputedStyle(this.canvas);
    const colour = (name) => style.getPropertyValue(`--${name}`);
    const fill = (name, ...rectangle) => {
      pen.fillStyle = colour(name);
      pen.fillRect(...rectangle);
    };
    const write = (name, text, x, y) => {
      pen.fillStyle = colour(name);
      pen.fillText(text, x, y);
    };
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `11px ${style.fontFamily}`;
    pen.textBaseline = "middle";

    const { ROW, AXIS } = Timeline;
    const first = Math.max(0, Math.floor(this.box.scrollTop / ROW));
    const shown = this.rows.slice(first, first + Math.ceil(this.height / ROW));
    const topOf = (at) => AXIS + (first + at) * ROW - Math.round(this.box.scrollTop);
    const ticks = this.ticks();
    shown.forEach((row, at) => fill(row.band % 2 ? "card" : "stripe", 0, topOf(at), width, ROW));
    for (const { x } of ticks) fill("rule", x, 0, 1, this.height);
    shown.forEach((row, at) => {
      this.drawSlices(pen, row, topOf(at), colour);
      const middle = topOf(at) + ROW / 2;
      if (row.startsRank) write("ink", row.rank, 6, middle);
      if (row.startsCore) write("ink", row.core, this.left - 106, middle);
      write("faint", row.track.pipe, this.left - 52, middle);
    });
    if (this.chosen) {
      const { start, end } = this.timesOf(this.chosen);
      const [left, right] = [this.xOf(start), this.xOf(end)];
      pen.strokeStyle = colour("ink");
      pen.lineWidth = 2;
      if (right >= left) pen.strokeRect(left, topOf(this.chosen.row - first) + 1, right - left, ROW - 2);
    }
    fill("card", 0, 0, width, AXIS);
    fill("rule", 0, AXIS - 1, width, 1);
    write("faint", "modelled time", 6, AXIS / 2);
    for (const { x, text } of ticks) {
      fill("rule", x, 4, 1, AXIS - 4);
      if (x + 4 + pen.measureText(text).width < width) write("faint", text, x + 4, AXIS / 2);
    }
  }

  xOf(time) {
    return Math.max(this.left, Math.min(this.left + (time - this.from) * this.scale, this.canvas.clientWidth));
  }

  ticks() {
    const least = 100 / Math.max(this.scale, 1e-9);
    const power = Math.floor(Math.log10(least));
    const step = [1, 2, 5, 10].map((factor) => factor * 10 ** power).find((value) => value >= least);
    const decimals = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
    const ticks = [];
    for (let at = Math.ceil(this.from / step); at * step <= this.from + this.span; ++at) {
      ticks.push({ x: Math.round(this.xOf(at * step)), text: `${(at * step).toFixed(decimals)} \u00b5s` });
    }
    return ticks;
  }

  // A bar's height is the share of its time for which the pipe was busy.
  drawSlices(pen, { kernel, track }, top, colour) {
    const slices = Timeline.slicesOf(track);
    const { from, scale, left: edge, marked } = this;
    const [width, full] = [this.canvas.clientWidth, Timeline.ROW - 3];
    const [paint, ink] = [colour(track.pipe), colour("on-pipe")];
    const isMarked = kernel.lines.map((cost) => !marked || cost.stack.some((place) => samePlace(place, marked)));
    for (let at = Timeline.firstEndingAfter(slices, from); at < slices.count; ++at) {
      const start = slices.start(at);
      const left = Math.max(edge, edge + (start - from) * scale);
      if (left > width) break;
      const line = slices.line(at);
      let [busy, standsOut] = [slices.busy(at), isMarked[line]];
      while (at + 1 < slices.count && (slices.end(at + 1) - start) * scale < 1.5) {
        busy += slices.busy(++at);
        standsOut ||= isMarked[slices.line(at)];
      }
      const length = Math.min(width, edge + (slices.end(at) - from) * scale) - left;
      const height = Math.max(2, Math.round(full * Math.min(1, busy / (slices.end(at) - start) || 0)));
      pen.globalAlpha = standsOut ? 1 : 0.22;
      pen.fillStyle = paint;
      pen.fillRect(left, top + 2 + full - height, length > 4 ? length - 1 : Math.max(length, 0.75), height);
      if (length < 30 || height < full - 2) continue;
      const { api, stack } = kernel.lines[line];
      const number = stack.length ? `:${stack[0].line}` : "";
      const labels = [`${api} ${stack.length ? placeText(stack[0]) : ""}`, `${api} ${number}`, api, number];
      const label = labels.find((text) => pen.measureText(text).width < length - 7) ?? "";
      pen.fillStyle = standsOut ? ink : colour("ink");
      pen.fillText(label, left + 3, top + 2.5 + full / 2);
    }
    pen.globalAlpha = 1;
  }
}
