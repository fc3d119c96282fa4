// Patches to BokehJS's internals, which spare it work that our plots do not need.

// Some habits of Bokeh make the browser work out styles anew, which costs more than painting a plot.
export function spareStyleWork({ require }) {
  // It asks the style sheets for every colour and width that it paints with. Ours set none.
  require("core/visuals/visual").VisualProperties.prototype._get_css_value = () => "";

  // It asks for the font's size for every axis and label. One answer serves a whole paint.
  const plot = require("models/plots/plot_canvas").PlotView.prototype;
  const { get: askFontSize } = Object.getOwnPropertyDescriptor(plot, "base_font_size");
  Object.defineProperty(plot, "base_font_size", {
    get() {
      if (!this.knownFontSize) queueMicrotask(() => { this.knownFontSize = null; });
      return (this.knownFontSize ??= askFontSize.call(this));
    },
  });

  // Version 3.10.0 rebuilds a legend whenever a source changes, or a point moves out of sight.
  const legend = require("models/annotations/legend").LegendView.prototype;
  const { render, _render_items: rebuild } = legend;
  legend.render = function () {
    this.entries = [];
    render.call(this);
  };
  legend._render_items = function () {
    if (!this.entries.length || this._should_rerender_items !== false) rebuild.call(this);
    else this.entries.forEach((entry) => this._toggle_inactive(entry));
  };
}

// Others make it paint a plot twice for one change.
export function spareRepaints({ require }) {
  // It fits the ranges to new data while it paints, and their change asks for another paint.
  const plot = require("models/plots/plot_canvas").PlotView.prototype;
  const { repaint, _actual_paint: paint } = plot;
  plot.repaint = function () {
    this.schedule_paint = () => {};
    try {
      if (this._range_manager.invalidate_dataranges) this._range_manager.update_dataranges();
    } finally {
      delete this.schedule_paint;
    }
    repaint.call(this);
  };

  // A legend asks for one when a paint finds points out of sight, though it is painted after them.
  const legend = require("models/annotations/legend").LegendView.prototype;
  const { request_paint: requestPaint, request_layout: requestLayout } = legend;
  plot._actual_paint = function () {
    this.isPainting = true;
    try {
      paint.call(this);
    } finally {
      this.isPainting = false;
    }
  };
  legend.request_paint = function () {
    if (!this.plot_view.isPainting) requestPaint.call(this);
  };

  // Above the plot, it asks for one when its width changes, though only its height matters.
  legend.request_layout = function (force) {
    const before = this.heightLaidOut;
    this.heightLaidOut = this.panel?.is_horizontal ? this.el.offsetHeight : NaN;
    if (force || this.heightLaidOut !== before) requestLayout.call(this, force);
  };
}
