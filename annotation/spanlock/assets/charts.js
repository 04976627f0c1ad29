/*
 * Draws each <canvas data-chart='JSON'> with Chart.js, which must be loaded first. The JSON:
 *
 *   type     "bar" or "scatter"
 *   labels   the categories, in order; not for a scatter
 *   series   [{name, values}]. A value is a number or null; in a scatter, {x, y, label, order}.
 *            Labels are placed from the lowest order up, and left out where there is no room
 *   x, y     optional, each {title, min, max}. y is the axis of values, even when it lies flat
 *   flat     optional: true lays bars flat, which suits long labels
 *
 * Put the canvas alone in an element with a height and `position: relative`, and give it
 * role="img" and an aria-label. Text and grid take the canvas's CSS `color`, so they follow the
 * page's theme. Canvases that arrive later, as from htmx, are drawn too.
 */
(() => {
  /** @typedef {{x: number, y: number, label?: string, order?: number}} Point */
  /** @typedef {{title?: string, min?: number, max?: number}} Axis */
  /**
   * @typedef {object} Spec
   * @property {"bar" | "scatter"} type
   * @property {string[]} [labels]
   * @property {{name: string, values: (number | null | Point)[]}[]} series
   * @property {Axis} [x]
   * @property {Axis} [y]
   * @property {boolean} [flat]
   */

  /** @type {typeof import("chart.js").Chart} */
  const Chart = Reflect.get(globalThis, "Chart");
  // Mid tones: each stands out on white and on near black. Shapes differ too.
  const COLOURS = ["#3b82d6", "#d9730d", "#1a9a78", "#b565c9", "#d9546c", "#8a8f98"];
  const SHAPES = ["circle", "rect", "triangle", "rectRot", "crossRot", "star"];
  const GRID = "rgb(128 128 128 / 20%)";

  /** @type {Map<HTMLCanvasElement, import("chart.js").Chart>} */
  const drawn = new Map();

  /** @type {import("chart.js").Plugin} */
  const pointLabels = {
    id: "pointLabels",
    afterDatasetsDraw(chart) {
      const { ctx, chartArea } = chart;
      const style = getComputedStyle(chart.canvas);
      const points = chart.getSortedVisibleDatasetMetas().flatMap((meta) =>
        meta.data.map(({ x, y }, index) => ({
          .../** @type {Point} */ (chart.data.datasets[meta.index].data[index]),
          x,
          y,
        })),
      );
      const taken = points.map(({ x, y }) => ({ left: x - 6, right: x + 6, y }));
      const isFree = (/** @type {(typeof taken)[0]} */ { left, right, y }) =>
        left >= chartArea.left &&
        right <= chart.width &&
        y >= 7 &&
        y <= chartArea.bottom - 7 &&
        !taken.some(
          (other) => other.left < right && left < other.right && Math.abs(other.y - y) < 13,
        );
      ctx.save();
      ctx.fillStyle = ctx.strokeStyle = style.color;
      ctx.lineWidth = 0.5;
      ctx.font = `12px ${style.fontFamily}`;
      ctx.textBaseline = "middle";
      for (const { x, y, label = "" } of points.sort((a, b) => (a.order ?? 0) - (b.order ?? 0))) {
        const { width } = ctx.measureText(label);
        const box = [0, -14, 14, -28, 28]
          .flatMap((shift) => {
            const gap = shift ? 16 : 9;
            return [x + gap, x - gap - width].map((left) => ({
              left,
              right: left + width,
              y: y + shift,
            }));
          })
          .find(isFree);
        if (!box) continue;
        taken.push({ left: box.left - 3, right: box.right + 3, y: box.y });
        ctx.fillText(label, box.left, box.y);
        if (box.y === y) continue;
        ctx.beginPath();
        ctx.moveTo(x, y);
        ctx.lineTo(box.left > x ? box.left - 2 : box.right + 2, box.y);
        ctx.stroke();
      }
      ctx.restore();
    },
  };

  /** @param {HTMLCanvasElement} canvas */
  function draw(canvas) {
    /** @type {Spec} */
    const spec = JSON.parse(canvas.dataset.chart ?? "");
    const { color, fontFamily } = getComputedStyle(canvas);
    const isScatter = spec.type === "scatter";
    Chart.defaults.font.family = fontFamily;

    /** @type {(given: Axis | undefined, isNumeric: boolean) => object} */
    const axis = (given, isNumeric) => ({
      min: given?.min,
      max: given?.max,
      beginAtZero: isNumeric && !isScatter,
      grace: isScatter ? "8%" : 0,
      title: { display: Boolean(given?.title), text: given?.title, color },
      ticks: { color, autoSkip: isNumeric || !spec.flat },
      grid: { display: isNumeric, color: GRID },
      border: { color: GRID },
    });
    const [across, up] = [axis(spec.x, isScatter), axis(spec.y, true)];

    /** @param {{raw: Point | null}[]} items */
    const note = ([item]) => item.raw?.label ?? "";
    /** @type {any} Chart.js types a configuration by its kind, which here is known only at run time. */
    const config = {
      type: spec.type,
      data: {
        labels: spec.labels,
        datasets: spec.series.map(({ name, values }, index) => ({
          label: name,
          data: values,
          backgroundColor: COLOURS[index % COLOURS.length],
          borderColor: COLOURS[index % COLOURS.length],
          pointStyle: isScatter ? SHAPES[index % SHAPES.length] : "rect",
          pointRadius: 5,
          maxBarThickness: 44,
          clip: false,
        })),
      },
      options: {
        animation: false,
        maintainAspectRatio: false,
        indexAxis: spec.flat ? "y" : "x",
        layout: { padding: 6 },
        scales: spec.flat ? { x: up, y: across } : { x: across, y: up },
        plugins: {
          legend: { display: spec.series.length > 1, labels: { color, usePointStyle: true } },
          tooltip: { callbacks: { footer: note } },
        },
      },
      plugins: isScatter ? [pointLabels] : [],
    };
    drawn.set(canvas, new Chart(canvas, config));
  }

  /** @param {boolean} afresh Whether to redraw those already drawn, as after a change of theme. */
  function drawAll(afresh) {
    for (const [canvas, chart] of drawn) {
      if (afresh || !canvas.isConnected) {
        chart.destroy();
        drawn.delete(canvas);
      }
    }
    for (const canvas of document.querySelectorAll("canvas[data-chart]")) {
      if (canvas instanceof HTMLCanvasElement && !drawn.has(canvas)) draw(canvas);
    }
  }

  const root = document.documentElement;
  new MutationObserver(() => drawAll(false)).observe(root, { childList: true, subtree: true });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => drawAll(true));
  drawAll(false);
})();
