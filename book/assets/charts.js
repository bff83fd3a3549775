// Draw each interactive chart in place of its still picture. Only such pages load Vega.
const vegaAddress = new URL("vega.js", document.currentScript.src);

async function drawChart(chart) {
  const live = chart.appendChild(document.createElement("div"));
  const spec = JSON.parse(chart.dataset.chart);
  const { view } = await vegaEmbed(live, spec, { actions: false, renderer: "svg" });
  chart.classList.add("live");
  // Vega shows a tooltip when a pointer moves, and a finger that taps does not move.
  view.addEventListener("click", (event, item) => {
    view.tooltip()(view, event, item, item?.tooltip);
    // A tooltip with no room on the right goes to the left, even where a phone's screen has ended.
    const tooltip = document.getElementById("vg-tooltip-element");
    if (tooltip?.offsetLeft < 0) tooltip.style.left = "0";
  });
}

addEventListener("DOMContentLoaded", () => {
  const charts = document.querySelectorAll(".chart[data-chart]");
  if (charts.length === 0) return;
  const script = document.createElement("script");
  script.src = vegaAddress;
  script.onload = () => charts.forEach(drawChart);
  document.head.append(script);
});
