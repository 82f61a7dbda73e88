// What the explorer and the calculator share.

const OKABE_ITO = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"];

function addElement(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// Builds a widget in the element with this id, if the manuscript has one.
function mountWidget(id, build) {
  const widget = document.getElementById(id);
  if (!widget) return;
  widget.classList.add("widget");
  build(widget, addElement(widget, "div", { className: "controls" }));
}

function drawPlot(plot, traces, layout) {
  const axis = { automargin: true, gridcolor: "#e8e8e8", zeroline: false };
  Plotly.react(
    plot,
    traces,
    {
      height: 420,
      margin: { l: 10, r: 10, t: 15, b: 10 },
      font: { family: "system-ui, sans-serif", size: 12 },
      hovermode: "closest",
      // On a phone, a swipe over the plot should scroll the page.
      dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
      legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", maxheight: 0.3 },
      ...layout,
      xaxis: { ...axis, ...layout.xaxis },
      yaxis: { ...axis, ...layout.yaxis },
    },
    { responsive: true, displayModeBar: false },
  );
}
