// Clicks and selections in figures, and the line that marks the selected locus. See cards.graph.
(() => {
  const heard = new WeakSet();
  const brief = ({ x, y, customdata }) => ({ x, y, customdata });

  function placeCursor(figure) {
    const { xaxis, yaxis } = figure.querySelector(".js-plotly-plot")?._fullLayout ?? {};
    const x = xaxis?.l2p?.(parseFloat(figure.dataset.cursor));
    const shown = x >= 0 && x <= xaxis._length;
    const box = shown ? [xaxis._offset + x, yaxis._offset, yaxis._length] : [0, 0, 0];
    ["left", "top", "height"].forEach((side, i) =>
      figure.style.setProperty(`--cursor-${side}`, `${box[i]}px`),
    );
  }

  function listen(figure, plot) {
    const { dataset } = figure;
    plot.on("plotly_afterplot", () => placeCursor(figure));
    plot.on("plotly_click", ({ points }) => {
      if (dataset.click && points.length) qtlviz.send(dataset.click, [brief(points[0])]);
    });
    plot.on("plotly_selected", (event) => {
      if (!event?.range) return;
      if (dataset.select) qtlviz.send(dataset.select, [event.points.map(brief)]);
      Plotly.update(plot, { selectedpoints: null }, { selections: [] });
    });
  }

  new MutationObserver(() => {
    for (const figure of document.querySelectorAll(".figure")) {
      const plot = figure.querySelector(".js-plotly-plot");
      if (!plot?.on) continue;
      if (!heard.has(plot)) listen(figure, plot);
      heard.add(plot);
      placeCursor(figure);
    }
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["data-cursor"] });
})();
