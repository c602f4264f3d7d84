// Chart.js plugins that draw under and over the plot of arrivals.

import { colour } from "./charts.js";

const LABEL_HEIGHT = 18;

function write(context, text, x, y, tone, weight = 400) {
  context.font = `${weight} 11px ${Chart.defaults.font.family}`;
  context.textBaseline = "middle";
  context.fillStyle = colour(tone);
  context.fillText(text, x, y);
}

// Shades what lies above `high` and below `low`, and draws the line on which both times are equal.
export const bands = {
  id: "bands",
  beforeDatasetsDraw({ ctx: context, chartArea: { left, right, top, bottom, width }, scales: { x, y } }, _, limits) {
    context.save();
    context.textAlign = "right";
    const [high, low] = [limits.high, limits.low].map((time) => y.getPixelForValue(time));
    for (const [from, to, text] of [[top, high, "far ahead"], [low, bottom, "far behind"]]) {
      context.fillStyle = colour("faint", "17");
      context.fillRect(left, from, width, to - from);
      write(context, text, left - 6, (from + to) / 2, "faint");
    }
    context.strokeStyle = colour("faint", "99");
    context.setLineDash([3, 4]);
    context.beginPath();
    context.moveTo(left, y.getPixelForValue(x.min));
    context.lineTo(right, y.getPixelForValue(x.max));
    context.stroke();
    context.restore();
  },
};

const overlap = (one, other) => Math.abs(one.y - other.y) < LABEL_HEIGHT &&
  one.x < other.x + other.width && other.x < one.x + one.width;

// Writes each item's text beside its point, where that hides no other's.
export const callouts = {
  id: "callouts",
  afterDatasetsDraw({ ctx: context, chartArea: { left, right, top, bottom }, scales }, _, { items }) {
    context.save();
    context.textAlign = "left";
    const placed = [];
    for (const { text, tone, ...point } of items) {
      context.font = `600 11px ${Chart.defaults.font.family}`;
      const width = context.measureText(text).width + 10;
      const pointX = scales.x.getPixelForValue(point.x);
      const x = pointX - 6 - width > left ? pointX - 6 - width : Math.min(pointX + 6, right - width);
      const box = [0, 1, -1, 2, -2]
        .map((shift) => ({ x, width, y: scales.y.getPixelForValue(point.y) + shift * LABEL_HEIGHT }))
        .find((one) => one.y > top && one.y < bottom && !placed.some((other) => overlap(one, other)));
      if (!box) continue;
      placed.push(box);
      context.fillStyle = colour("card");
      context.fillRect(x, box.y - 8, width, 16);
      write(context, text, x + 5, box.y, tone, 600);
    }
    context.restore();
  },
};
