// Draw each interactive chart in place of its static figure, which stays for print.
addEventListener("DOMContentLoaded", () => {
  for (const chart of document.querySelectorAll(".report .chart")) {
    chart.parentElement.classList.add("live");
    const spec = JSON.parse(chart.dataset.chart);
    // Stacked charts cannot follow their container, so leave them room for their labels.
    for (const part of spec.vconcat ?? []) part.width = chart.parentElement.clientWidth - 185;
    vegaEmbed(chart, spec, { actions: false, renderer: "svg" });
  }
});
