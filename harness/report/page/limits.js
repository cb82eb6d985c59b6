// What limits a launch: the time model's findings, its roofline, and the traffic between levels.

const LIMIT_NAMES = {
  dram: "DRAM", l2: "L2", l1: "L1", shared: "shared memory", atomics: "atomics",
  arithmetic: "arithmetic", latency: "latency", launch: "launching", bus: "the bus",
};
const CAP_NAMES = {
  threads: "the size of a block", blocks: "the size of a block", registers: "registers",
  shared: "shared memory", grid: "the grid",
};
const MOST_KERNELS = 8, WORTH_TRYING = 0.1;

const wholePercent = (share) => `${share > 0 && share < 0.01 ? "<1" : Math.round(100 * share)}%`;
const dramBytes = (launch) => launch.dram_read_bytes + launch.dram_write_bytes;

function byteSize(bytes) {
  const step = clamp(Math.floor(Math.log10(bytes || 1) / 3), 0, 4);
  return `${rounded(bytes / 1000 ** step)} ${["B", "kB", "MB", "GB", "TB"][step]}`;
}

// Both axes are logarithmic. No kernel can lie above the roof; how far below shows what is left.
function roofline(launch, peaks) {
  const box = { left: 58, right: 428, top: 14, bottom: 214 };
  const flopsPerByte = launch.flops / Math.max(dramBytes(launch), 1);
  const rate = launch.flops / (1e6 * launch.estimated_ms);
  const onTensorCores = 4 * (launch.tensor_fmas ?? 0) > launch.flops;
  const peak = onTensorCores ? peaks.tensor_gflop_per_s : peaks.gflop_per_s;
  const xs = [-2, 4], ys = [0, 6];
  const place = (value, [low, high], from, to) =>
    from + ((to - from) * (clamp(Math.log10(value), low, high) - low)) / (high - low);
  const x = (value) => place(value, xs, box.left, box.right);
  const y = (value) => place(value, ys, box.bottom, box.top);
  const powers = ([low, high]) => range(high - low + 1).map((step) => 10 ** (low + step));
  const tick = (value) => (value < 1 ? String(value) : compact(value));
  const roof = (bandwidth, kind) => svg(`polyline.${kind}`, {
    points: [[10 ** xs[0], bandwidth * 10 ** xs[0]], [peak / bandwidth, peak], [10 ** xs[1], peak]]
      .map(([across, up]) => `${x(across)},${y(up)}`).join(" "),
  });
  const words = dramBytes(launch) > 0
    ? `${rounded(flopsPerByte)} FLOP for each byte of DRAM, at ${rounded(rate)} GFLOP/s`
    : `${rounded(rate)} GFLOP/s, with all of its data in the caches`;
  return html("figure.roofline", html("figcaption.eyebrow", "Roofline"),
    svg("svg", { viewBox: "0 0 450 254", role: "img", "aria-label": words },
      powers(xs).map((value) => [
        svg("line.grid", { x1: x(value), x2: x(value), y1: box.top, y2: box.bottom }),
        svg("text", { x: x(value), y: box.bottom + 15, "text-anchor": "middle" }, tick(value))]),
      powers(ys).map((value) => [
        svg("line.grid", { x1: box.left, x2: box.right, y1: y(value), y2: y(value) }),
        svg("text", { x: box.left - 6, y: y(value) + 4, "text-anchor": "end" }, tick(value))]),
      svg("text", { x: (box.left + box.right) / 2, y: 248, "text-anchor": "middle" },
        "FLOP for each byte of DRAM"),
      svg("text", { transform: "translate(12 114) rotate(-90)", "text-anchor": "middle" }, "GFLOP/s"),
      roof(peaks.dram_gb_per_s, "roof"),
      svg("text.label", { x: box.right - 4, y: y(peak) - 6, "text-anchor": "end" },
        `${onTensorCores ? "tensor cores" : "floats"}: ${grouped(Math.round(peak))} GFLOP/s`),
      svg("text.label", {
        transform: `translate(${x(0.014)} ${y(0.014 * peaks.dram_gb_per_s) - 7}) rotate(-28)`,
      }, `DRAM: ${grouped(Math.round(peaks.dram_gb_per_s))} GB/s`),
      svg("circle.kernel", { cx: x(flopsPerByte), cy: y(rate), r: 6 })),
    html("p.note", `● This launch: ${words}.`));
}

// Each level should pass on less than it was asked for.
function trafficPicture(launch) {
  const ways = [
    ["threads and L1", (launch.global_load_bytes ?? 0) + 4 * (launch.texture_fetches ?? 0),
      launch.global_store_bytes ?? 0],
    ["L1 and L2", 32 * launch.l2_read_sectors, 32 * launch.l2_write_sectors],
    ["L2 and DRAM", launch.dram_read_bytes, launch.dram_write_bytes],
    ["threads and shared", launch.shared_load_bytes ?? 0, launch.shared_store_bytes ?? 0],
  ].filter(([, read, written], index) => index < 3 || read + written > 0);
  const most = largest(ways.map(([, read, written]) => read + written)) || 1;
  const way = ([name, read, written]) => [html("span", name),
    html("span.bar", html("span.used", { style: `width:${percent(read, most)}` }),
      html("span.unused", { style: `width:${percent(written, most)}` })),
    html("span.amount", `${byteSize(read)} read, ${byteSize(written)} written`)];
  return html("figure", html("figcaption.eyebrow", "Traffic between"),
    html("div.levels", ways.map(way)), legend(["used", "read"], ["unused", "written"]));
}

function busyPicture(launch) {
  const bar = ([limit, ms]) => [
    html(limit === launch.limited_by ? "strong" : "span", LIMIT_NAMES[limit] ?? limit),
    html("span.bar",
      html("span.used", { style: `width:${percent(Math.min(ms, launch.estimated_ms), launch.estimated_ms)}` })),
    html("span.amount", duration(ms))];
  const costs = Object.entries(launch.busy_ms ?? {}).filter(([, ms]) => ms > 0.005 * launch.estimated_ms);
  return html("figure", html("figcaption.eyebrow", "What each would take alone"),
    html("div.levels", costs.sort(([, a], [, b]) => b - a).map(bar)));
}

function remedyItem(first, launch) {
  const sequel = first === launch.remedies[0] ? launch.sequel ?? [] : [];
  let saved = 0;
  return html("li", [first, ...sequel].map((remedy, i) => html(i ? "div" : "span",
    `${i ? "And then: " : ""}${remedy.text}. ${i ? "Together they" : "That"} may save `,
    `${wholePercent((saved += remedy.saves_ms) / launch.estimated_ms)}. `,
    piecesAt(remedy) &&
      html("button.chip", { type: "button", click: () => visit(remedy) }, `line ${remedy.line}`))));
}

function limitsCard(launch) {
  const { occupancy, remedies = [] } = launch;
  // An exercise's small case cannot fill a GPU, whatever the answer does.
  const worthwhile = remedies.filter((remedy) => remedy.saves_ms >= WORTH_TRYING * launch.estimated_ms &&
    !(exercise && remedy.kind === "more-blocks"));
  const isCapped = occupancy.theoretical < 1 || occupancy.limited_by === "grid";
  const isResource = !["latency", "launch"].includes(launch.limited_by);
  return html("article.card.limits",
    html("h3", html("code", launch.kernel), !launch.waits && ` takes about ${duration(launch.estimated_ms)}`),
    launch.doubt && html("p.warning", `The model cannot tell the time well: ${launch.doubt}.`),
    html("p", !launch.waits && ["Limited by ", html("strong", launch.limit),
      isResource && `, at ${wholePercent(launch.share_of_peak)} of its peak`, ". "],
    `Occupancy is ${wholePercent(occupancy.achieved)}, of ${wholePercent(occupancy.theoretical)} possible`,
    isCapped && `; it is capped by ${CAP_NAMES[occupancy.limited_by]}`, "."),
    !launch.waits && worthwhile.length > 0 &&
      html("ol.remedies", worthwhile.map((remedy) => remedyItem(remedy, launch))),
    html("div.views", html("div", !launch.waits && busyPicture(launch), trafficPicture(launch)),
      !launch.waits && (launch.flops > 0 ? roofline(launch, profile.peaks)
        : html("p.note", "It has no floating-point arithmetic, and so no place on a roofline."))));
}

// The longest launch of each kernel, the longest first.
function limitsCards(launches) {
  const longest = new Map();
  for (const launch of launches.filter(({ limit, estimated_ms: ms }) => limit && ms > 0)) {
    if (!(longest.get(launch.kernel)?.estimated_ms >= launch.estimated_ms)) longest.set(launch.kernel, launch);
  }
  return [...longest.values()].sort((a, b) => b.estimated_ms - a.estimated_ms)
    .slice(0, MOST_KERNELS).map(limitsCard);
}
