// Draw each interactive chart in place of its static figure, which stays for print.
addEventListener("DOMContentLoaded", () => {
  for (const chart of document.querySelectorAll(".report .chart")) {
    chart.parentElement.classList.add("live");
    vegaEmbed(chart, JSON.parse(chart.dataset.chart), { actions: false, renderer: "svg" });
  }
});
