// Every cell of the replication against total sample size. REPLICATION is the table, header first.

mountWidget("explorer", (widget, controls) => {
  const FACTORS = {
    structure: { label: "Structure", prefix: "" },
    p: { label: "Variables, p", prefix: "p = " },
    ratio: { label: "Ratio of sizes", prefix: "" },
    delta: { label: "Separation, δ", prefix: "δ = " },
  };
  const MEASURES = {
    error: "Error rate",
    balanced_error: "Balanced error rate",
    pairwise_error: "Mean pairwise error rate",
    sd: "SD across replicates",
    cv: "CV across replicates",
    group_sd: "SD across groups",
    group_cv: "CV across groups",
  };
  const MARKERS = ["circle", "square", "diamond", "triangle-up", "triangle-down", "cross"];
  const ALL = "all";

  const [columns, ...rows] = REPLICATION;
  const cells = rows.map((row) => Object.fromEntries(columns.map((name, i) => [name, row[i]])));
  const levelsOf = (name) => [...new Set(cells.map((cell) => cell[name]))];
  const number = (text) => (text ? Number(text) : null);
  const tidy = (level) => (Number.isNaN(Number(level)) ? level : String(Number(level)));

  // A changed design may vary further factors, whose levels must not be joined into one line.
  const factors = Object.fromEntries(Object.entries(FACTORS).filter(([name]) => columns.includes(name)));
  for (const name of ["covariance", "shift", "autocorrelation", "distribution", "rule", "estimator"]) {
    if (levelsOf(name).length > 1) factors[name] = { label: name, prefix: `${name} ` };
  }

  function addMenu(name, label, options) {
    const menu = addElement(addElement(controls, "label", { textContent: label }), "select", { name });
    for (const [value, textContent] of options) addElement(menu, "option", { value, textContent });
    return menu;
  }
  const menus = {};
  for (const [name, { label }] of Object.entries(factors)) {
    const levels = levelsOf(name);
    const choices = levels.length > 1 ? [...levels, ALL] : levels;
    menus[name] = addMenu(name, label, choices.map((level) => [level, tidy(level)]));
    if (name === "structure") menus[name].value = choices.at(-1);
  }
  const measures = Object.entries(MEASURES).filter(([name]) => columns.includes(name));
  const measureMenu = addMenu("measure", "Measure", measures);
  const plot = addElement(widget, "div", { className: "plot" });
  const note = addElement(widget, "p", { className: "note" });

  function tracesOf(name, series, index) {
    const measure = measureMenu.value;
    const heading = name && `${name}<br>`;
    const color = OKABE_ITO[index % OKABE_ITO.length];
    const x = series.map((cell) => Number(cell.n_total));
    const mcse = series.map((cell) => number(cell[`${measure}_mcse`]));
    const curve = {
      name,
      legendgroup: name,
      x,
      y: series.map((cell) => number(cell[measure])),
      customdata: series.map((cell, i) => [mcse[i], cell.n1]),
      error_y: { array: mcse.map((error) => 1.96 * error), thickness: 1, width: 0 },
      mode: "lines+markers",
      line: { color, width: 1.5 },
      marker: { symbol: MARKERS[index % MARKERS.length] },
      hovertemplate:
        `${heading}N = %{x}, n₁ = %{customdata[1]}<br>${MEASURES[measure]} %{y:.4g}` +
        "<br>Monte Carlo error %{customdata[0]:.2g}<extra></extra>",
    };
    const limit = number(series[0].bayes_error);
    if (measure !== "error" || limit === null) return [curve];
    const asymptote = {
      name: "Bayes error",
      legendgroup: name,
      showlegend: false,
      x,
      y: x.map(() => limit),
      mode: "lines",
      line: { color, width: 1, dash: "dash" },
      hovertemplate: `${heading}Bayes error %{y:.4g}<extra></extra>`,
    };
    return [curve, asymptote];
  }

  function draw() {
    const names = Object.keys(menus);
    const compared = names.filter((name) => menus[name].value === ALL);
    const shown = cells
      .filter((cell) => names.every((name) => [ALL, cell[name]].includes(menus[name].value)))
      .sort((a, b) => a.n_total - b.n_total);
    const nameOf = (cell) => compared.map((name) => factors[name].prefix + tidy(cell[name])).join(", ");
    const series = [...new Set(shown.map(nameOf))].sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
    const traces = series.flatMap((name, i) => tracesOf(name, shown.filter((cell) => nameOf(cell) === name), i));
    drawPlot(plot, traces, {
      showlegend: compared.length > 0,
      xaxis: { type: "log", dtick: "D2", minorloglabels: "complete", title: { text: "Total sample size, N" } },
      yaxis: { title: { text: MEASURES[measureMenu.value] } },
    });
    const dashed = traces.length > series.length ? " Dashed lines are Bayes errors." : "";
    note.textContent =
      `${shown.length} of ${cells.length} cells. Bars are 95% Monte Carlo intervals.${dashed}` +
      " Choose “all” to compare levels.";
  }
  controls.addEventListener("change", draw);
  draw();
});
