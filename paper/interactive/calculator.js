// The LDF on two variates of unit variance, whose means differ by d and by f d.

mountWidget("calculator", (widget, controls) => {
  const gain = (f, rho) => (f - rho) ** 2 / (1 - rho ** 2);
  const threshold = (f) => (2 * f) / (1 + f ** 2);

  // Φ(−x), from the series Φ(x) = 1/2 + φ(x) (x + x³/3 + x⁵/15 + ...); JavaScript has no erf.
  function upperTail(x) {
    if (x > 7) return 0;
    let sum = 0;
    for (let term = x, odd = 3; sum + term !== sum; odd += 2) {
      sum += term;
      term *= x ** 2 / odd;
    }
    return 0.5 - (sum * Math.exp(-(x ** 2) / 2)) / Math.sqrt(2 * Math.PI);
  }
  // With equal priors, when the second variate adds `added` times the first's squared distance.
  const errorRate = (distance, added) => upperTail((distance * Math.sqrt(1 + added)) / 2);
  const percent = (rate) => `${(100 * rate).toFixed(2)}%`;

  function addSlider(name, text, min, max, value) {
    const label = addElement(controls, "label", { textContent: `${text} = ` });
    const shown = addElement(label, "b");
    const slider = addElement(label, "input", { type: "range", name, min, max, step: 0.01, value });
    return () => {
      shown.textContent = slider.valueAsNumber.toFixed(2);
      return slider.valueAsNumber;
    };
  }
  const sliders = [
    addSlider("f", "Ratio of shifts, f", -1, 1, 0.5),
    addSlider("rho", "Correlation, ρ", -0.99, 0.99, -0.3),
    addSlider("distance", "First variate's distance", 0.1, 5, 1.05),
  ];

  const results = addElement(widget, "dl");
  function addResult(name, textContent) {
    const entry = addElement(results, "div");
    addElement(entry, "dt", { textContent });
    return addElement(addElement(entry, "dd"), "output", { name });
  }
  const outputs = {
    gain: addResult("gain", "Gain, (f − ρ)²/(1 − ρ²)"),
    threshold: addResult("threshold", "Threshold, 2f/(1 + f²)"),
    effect: addResult("effect", "This correlation"),
    alone: addResult("alone", "Error, first variate alone"),
    uncorrelated: addResult("uncorrelated", "Error, both, ρ = 0"),
    correlated: addResult("correlated", "Error, both, this ρ"),
  };
  const plot = addElement(widget, "div", { className: "plot" });
  addElement(widget, "p", {
    className: "note",
    textContent: "Correlation hurts in the shaded band, between zero and the threshold.",
  });

  function draw() {
    const [f, rho, distance] = sliders.map((read) => read());
    const errorAt = (correlation) => errorRate(distance, gain(f, correlation));
    const benefit = gain(f, rho) - gain(f, 0);
    outputs.gain.value = gain(f, rho).toFixed(4);
    outputs.threshold.value = threshold(f).toFixed(4);
    outputs.effect.value = Math.abs(benefit) < 1e-12 ? "changes nothing" : benefit > 0 ? "helps" : "hurts";
    outputs.alone.value = percent(errorRate(distance, 0));
    outputs.uncorrelated.value = percent(errorAt(0));
    outputs.correlated.value = percent(errorAt(rho));

    const grid = Array.from({ length: 199 }, (_, i) => (i - 99) / 100);
    const curve = (name, y, color, dash) => ({ name, x: grid, y: grid.map(y), mode: "lines", line: { color, dash } });
    const band = { type: "rect", x0: 0, x1: threshold(f), yref: "paper", y0: 0, y1: 1, layer: "below" };
    drawPlot(
      plot,
      [
        curve("Both variates", errorAt, OKABE_ITO[0], "solid"),
        curve("Both, ρ = 0", () => errorAt(0), OKABE_ITO[2], "dash"),
        curve("First alone", () => errorRate(distance, 0), OKABE_ITO[6], "dot"),
        { name: "This ρ", x: [rho], y: [errorAt(rho)], mode: "markers", marker: { color: OKABE_ITO[1], size: 11 } },
      ],
      {
        height: 340,
        xaxis: { range: [-1, 1], title: { text: "Correlation, ρ" } },
        yaxis: { rangemode: "tozero", tickformat: ".1~%", hoverformat: ".2%", title: { text: "Error rate" } },
        shapes: [{ ...band, fillcolor: OKABE_ITO[4], opacity: 0.18, line: { width: 0 } }],
      },
    );
  }
  controls.addEventListener("input", draw);
  draw();
});
