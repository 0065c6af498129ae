// The plot of frequency against effect.
"use strict";
function explorerPlot(data, rows, { part, swatch }, { view, choose }) {
  const { groups, terms, say } = data;
  const { column, termOf, groupOf, uses, isKeyword, everyRow, height } = rows;
  const canvas = part("plot");
  const cloud = document.createElement("canvas");
  const xs = everyRow.map((row) => Math.log10(uses(row) + column("other_count")[row]));
  const ys = everyRow.map((row) => column(height.key)[row] * (groupOf[row] === data.below ? -1 : 1));
  const extent = (values, margin) => [values.reduce((a, b) => Math.min(a, b)) - margin, values.reduce((a, b) => Math.max(a, b)) + margin];
  const [xRange, yRange] = [extent(xs, 0.15), extent([0, ...ys], 0.5)];
  const size = { width: 0, height: 0 };
  const toX = (value) => 44 + ((value - xRange[0]) / (xRange[1] - xRange[0])) * (size.width - 56);
  const toY = (value) => 6 + ((yRange[1] - value) / (yRange[1] - yRange[0])) * (size.height - 44);
  const themed = (name) => getComputedStyle(canvas).getPropertyValue(`--${name}`);

  function drawAxes(pen) {
    Object.assign(pen, { font: "12px system-ui, sans-serif", fillStyle: themed("muted"), textAlign: "center", textBaseline: "middle" });
    for (let power = Math.ceil(xRange[0]); power <= xRange[1]; power++) {
      pen.fillText(`${10 ** (power % 3)}${["", "k", "M", "G"][Math.floor(power / 3)]}`, toX(power), size.height - 27);
    }
    const step = Math.ceil((yRange[1] - yRange[0]) / 8);
    for (let tick = Math.ceil(yRange[0] / step) * step; tick <= yRange[1]; tick += step) {
      pen.fillText(String(tick).replace("-", "−"), 30, toY(tick));
    }
    pen.fillRect(44, toY(0), size.width - 56, 0.5);
    pen.fillText(say.x_axis, size.width / 2 + 16, size.height - 9);
    pen.rotate(-Math.PI / 2);
    pen.fillText(height.heading, -(size.height - 32) / 2, 8);
  }

  function drawPoints(pen, rows, grey) {
    const dot = rows.length > 5000 ? 2 : 4;
    for (const coloured of [false, true]) {
      const taken = new Uint8Array(size.width * size.height);
      let ink;
      for (const row of rows) {
        if (isKeyword(row) !== coloured) continue;
        const [x, y] = [Math.round(toX(xs[row])), Math.round(toY(ys[row]))];
        if (taken[y * size.width + x]) continue;
        taken[y * size.width + x] = 1;
        const colour = coloured ? groups[groupOf[row]].colour : grey;
        if (colour !== ink) pen.fillStyle = ink = colour;
        pen.fillRect(x - dot / 2, y - dot / 2, dot, dot);
      }
    }
  }

  // The words that pass the group and verdict filters are drawn once, off screen, so that typing stays quick.
  function drawCloud() {
    if (!canvas.clientWidth) return;
    Object.assign(size, { width: canvas.clientWidth, height: canvas.clientHeight });
    canvas.width = cloud.width = size.width * devicePixelRatio;
    canvas.height = cloud.height = size.height * devicePixelRatio;
    const pen = cloud.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    drawPoints(pen, view.filtered, themed("rule"));
    drawPlot();
  }

  // While a word is typed, its matches stand out and the rest fade.
  function drawPlot() {
    if (!size.width) return;
    const pen = canvas.getContext("2d");
    const isNarrowed = view.shown.length < view.filtered.length;
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, size.width, size.height);
    pen.globalAlpha = isNarrowed ? 0.3 : 1;
    pen.drawImage(cloud, 0, 0, size.width, size.height);
    pen.globalAlpha = 1;
    if (isNarrowed) drawPoints(pen, view.shown, themed("muted"));
    if (view.chosen !== null) {
      Object.assign(pen, { strokeStyle: themed("ink"), lineWidth: 2 });
      pen.beginPath();
      pen.arc(toX(xs[view.chosen]), toY(ys[view.chosen]), 6, 0, 2 * Math.PI);
      pen.stroke();
    }
    drawAxes(pen);
  }

  function showLegend() {
    const marked = [...new Set(view.filtered.filter(isKeyword).map((row) => groupOf[row]))].sort((a, b) => a - b).map((number) => groups[number]);
    // Many groups share one colour.
    const isShared = marked.length > 1 && marked[0].colour === marked[1].colour;
    const entries = isShared ? [{ name: say.keyword_legend, colour: marked[0].colour }] : marked;
    const grey = view.filtered.every(isKeyword) ? [] : [{ name: say.other_words, colour: "var(--rule)" }];
    part("legend").replaceChildren(...[...entries, ...grey].map(swatch));
  }

  function nearest({ offsetX, offsetY }) {
    let [best, least] = [null, Infinity];
    for (const row of view.filtered) {
      const away = (toX(xs[row]) - offsetX) ** 2 + (toY(ys[row]) - offsetY) ** 2;
      if (away < least) [best, least] = [row, away];
    }
    return best;
  }

  canvas.addEventListener("click", (event) => choose(nearest(event)));
  canvas.addEventListener("mousemove", (event) => (canvas.title = terms[termOf[nearest(event)]] ?? ""));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawCloud);
  new ResizeObserver(() => (canvas.clientWidth !== size.width || canvas.clientHeight !== size.height) && drawCloud()).observe(canvas);

  return { drawCloud, drawPlot, showLegend };
}
