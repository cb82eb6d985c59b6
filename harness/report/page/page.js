// The page from top to bottom: the verdict, the findings, the source, the timeline and the totals.

const SEVERITY_MARKS = { error: "✗", warning: "!", advice: "▲" };

function severityMark(finding) {
  const severity = severityOf(finding);
  return html(`span.${severity}`, { role: "img", "aria-label": severity },
    SEVERITY_MARKS[severity]);
}

function severityBadge(finding) {
  const severity = severityOf(finding);
  return html(`span.badge.${severity}`, `${SEVERITY_MARKS[severity]} ${severity}`);
}

function verdictBadge(verdict) {
  const [kind, words] = {
    passed: ["passed", "✓ passed"], failed: ["error", "✗ failed"],
    todo: ["neutral", "○ to do"], estimate: ["neutral", "~ estimate"],
  }[verdict] ?? ["neutral", "– skipped"];
  return html(`span.badge.${kind}`, words);
}

function section(id, heading, introduction, ...content) {
  return html("section", { id }, html("h2", heading),
    introduction && html("p.introduction", introduction), content);
}

function budgetItem(budget) {
  const { at_least: least, at_most: most } = budget;
  let limit = least > 0 ? `at least ${rounded(least)}` : `at most ${rounded(most)}`;
  if (least > 0 && most != null) limit = `${rounded(least)} to ${rounded(most)}`;
  if (least > 0 && most === least) limit = `exactly ${rounded(least)}`;
  return html("li",
    html(budget.met ? "span.passed" : "span.error",
      { role: "img", "aria-label": budget.met ? "met" : "missed" },
      budget.met ? "✓" : "✗"),
    html("span", `${budget.what}: `, html("strong", rounded(budget.value)),
      " ", html("span.note.limit", `(${limit})`)));
}

function gateCard(gate) {
  const estimate = gate === "speed" && exercise.speedup && !exercise.speedup.measured;
  const verdict = estimate ? "estimate" : exercise.gates?.[gate];
  return html(`div.card.gate.${gate}`, html("h2", gate, verdictBadge(verdict)),
    html("p", exercise.summaries?.[gate]),
    gate === "technique" && html("ul.budgets", (exercise.budgets ?? []).map(budgetItem)));
}

function facts() {
  const { result } = data;
  if (!exercise) {
    const errors = findings.filter((finding) => finding.severity === "error").length;
    const badge = errors
      ? html("span.badge.error", `✗ ${counted(errors, "error")}`)
      : html("span.badge.passed", "✓ no errors found");
    return [badge, "run on the simulator", `exit status ${result.exit_status}`];
  }
  return [verdictBadge(exercise.status),
    `${rounded(exercise.score)} of ${rounded(exercise.max_score)} points`,
    result.backend === "gpu" ? result.device ?? "GPU" : "simulator", `seed ${result.seed}`];
}

// A picture of lanes is tall, so a finding leads to the one by the source if that has it.
function findingPicture({ picture, locations: [place] = [] }) {
  const bySource = place && piecesAt(place) &&
    picturesAt(place).some(({ type }) => type === picture?.type);
  if (!bySource) return pictureOf(picture);
  return html("p", html("button.chip", { type: "button", click: () => visit(place) },
    `See the lanes on their ${picture.type} ↓`));
}

function findingCard(finding) {
  const drawn = finding.picture?.type === "race" ? finding.picture.accesses ?? [] : [];
  const places = (finding.locations ?? []).filter((place) =>
    !drawn.some((access) => samePlace(access, place)));
  const circumstances = [finding.count > 1 && `${grouped(finding.count)} times`,
    finding.case?.number != null && `case ${finding.case.number}`, finding.case?.shape];
  return html("article.card.finding",
    html("h3", severityBadge(finding), html("span.kind", finding.kind),
      html("span.note", circumstances.filter(Boolean).join(" · "))),
    html("p.message", prose(finding.message)), places.map(excerpt),
    finding.cause && html("p.cause", prose(finding.cause)),
    finding.details && html("pre", { tabindex: 0 }, finding.details), findingPicture(finding));
}

function findingsList() {
  const IN_FULL = 3;
  const cards = findings.map(findingCard);
  const rest = cards.slice(IN_FULL);
  return [cards.slice(0, IN_FULL),
    rest.length > 0 &&
      html("details.more", html("summary", counted(rest.length, "more finding")), rest)];
}

function launchesTable(launches) {
  const MOST = 100;
  const sizes = (dimensions = []) => dimensions.join(" × ").replace(/( × 1)+$/, "");
  const both = (launch, space, unit) =>
    grouped((launch[`${space}_load_${unit}`] ?? 0) + (launch[`${space}_store_${unit}`] ?? 0));
  const cells = (launch) => [launch.kernel, launch.line || "", sizes(launch.grid),
    sizes(launch.block), both(launch, "global", "sectors"), both(launch, "shared", "wavefronts"),
    duration(launch.estimated_ms ?? 0)];
  const repeats = new Map(); // launches that would read the same share a row
  for (const key of launches.map((launch) => JSON.stringify(cells(launch)))) {
    repeats.set(key, (repeats.get(key) ?? 0) + 1);
  }
  const row = ([key, count]) => {
    const [kernel, ...rest] = JSON.parse(key);
    return [[html("code", kernel), count > 1 && html("span.note", ` × ${grouped(count)}`)], ...rest];
  };
  return html("div.card",
    table("Launches", ["kernel", "line", "blocks", "threads", "sectors", "wavefronts", "estimate"],
      [...repeats].slice(0, MOST).map(row)),
    repeats.size > MOST && html("p.note", `The first ${MOST} of ${grouped(repeats.size)} rows.`));
}

const totalsCard = () =>
  html("div.card", data.costs.length > 0 && costsTable(data.costs), otherCounts(profile.totals));

function sections() {
  const { timeline = [], launches = [] } = profile, gpu = profile.estimated_for;
  const cards = limitsCards(launches);
  const limits = cards.length > 0 && section("limits", "What limits each kernel",
    `Estimated by the time model${gpu ? ` (${gpu})` : ""}, not measured.` +
      (exercise ? " This is the exercise's small case; make profile has the real size." : ""), cards);
  // With nothing wrong, what would save most comes before advice on single lines.
  const limitsLead = !exercise && findings.every(({ severity }) => severity === "advice") &&
    launches.some((launch) => launch.estimated_ms > 2 * launch.estimated_fixed_ms);
  return [
    exercise && html("div.gates", ["correct", "technique", "speed"].map(gateCard)),
    limitsLead && limits,
    findings.length > 0 && section("findings", "Findings", null, findingsList()),
    sourceFiles.size > 0 && section("source", "Source",
      profile.lines?.length > 0 && "Choose a line to see what it costs, and where one warp's " +
        "lanes point. The arrow keys step from line to line.", sourceExplorer()),
    !limitsLead && limits,
    timeline.length > 1 && section("timeline", "Timeline",
      `Estimated by the time model${gpu ? ` (${gpu})` : ""}, not measured.`,
      html("div.card", timelinePicture(timeline))),
    launches.length > 0 && section("totals", "Launches and totals", null,
      html("div.pair", launchesTable(launches), totalsCard())),
    exercise?.output && section("output", "What the answer printed", null,
      html("pre", { tabindex: 0 }, exercise.output)),
  ].map((part) => part || null);
}

function followTheme() {
  const button = document.getElementById("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement;
  function setDark(dark) {
    root.classList.toggle("dark", dark);
    button.textContent = dark ? "Light theme" : "Dark theme";
  }
  setDark(system.matches);
  system.addEventListener("change", () => setDark(system.matches));
  button.addEventListener("click", () => setDark(!root.classList.contains("dark")));
}

followTheme();
document.title = `${data.title} · Warpwise`;
document.getElementById("title").textContent = data.title;
fill(document.getElementById("facts"), {}, facts().map((fact) => html("span", fact)));
fill(document.getElementById("report"), {}, sections());
chooseFirstLine();
