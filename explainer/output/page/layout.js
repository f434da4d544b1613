"use strict";
// Where each box goes. Plans can be thousands deep, so nothing here recurses.

const BOX = { width: 208, height: 46, gapX: 30, gapY: 42, margin: 44 };

function buildTree(drawing) {
  const path = [];
  return drawing.visits.map(([id, depth, repeat]) => {
    const parent = depth ? path[depth - 1] : null;
    const node = { id, depth, repeat, parent, children: [], collapsed: false, operator: drawing.operators[id] };
    parent?.children.push(node);
    path[depth] = node;
    return node;
  });
}

// An outline holds a subtree's left and right edge in each row, from the bottom row up.
function putBeside(left, right, gap) {
  const shared = Math.min(left.rows.length, right.rows.length);
  const pairs = Array.from({ length: shared }, (_, row) => [left.rows.at(-1 - row), right.rows.at(-1 - row)]);
  const overlap = pairs.reduce((most, [a, b]) => Math.max(most, a[1] + left.shift - b[0] - right.shift), -Infinity);
  const distance = overlap + gap;
  right.shift += distance;
  for (const [a, b] of pairs) {
    a[1] = b[1] + right.shift - left.shift;
    b[0] = a[0] + left.shift - right.shift;
  }
  return [distance, left.rows.length >= right.rows.length ? left : right];
}

// A node may have a height of its own. Each row is as high as its highest box.
function layOut(nodes, box = BOX) {
  for (const node of nodes) node.visible = !node.parent || (node.parent.visible && !node.parent.collapsed);
  const shown = nodes.filter((node) => node.visible);
  const outlines = [];
  for (const node of [...shown].reverse()) {
    const children = node.collapsed ? [] : node.children;
    let outline = children.length ? outlines.pop() : { rows: [], shift: 0 };
    node.x = 0;
    for (const child of children.slice(1)) [child.x, outline] = putBeside(outline, outlines.pop(), box.gapX);
    const middle = (children.at(-1)?.x ?? 0) / 2;
    for (const child of children) child.x -= middle;
    outline.shift -= middle;
    outline.rows.push([-outline.shift, box.width - outline.shift]);
    outlines.push(outline);
  }
  const { rows, shift } = outlines[0];
  const left = rows.reduce((least, row) => Math.min(least, row[0]), Infinity);
  const right = rows.reduce((most, row) => Math.max(most, row[1]), -Infinity);
  const heights = rows.map(() => 0);
  for (const node of shown) heights[node.depth] = Math.max(heights[node.depth], node.height ?? box.height);
  for (const node of shown) {
    node.x += node.parent ? node.parent.x : box.margin - left - shift;
    node.y = node.parent ? node.parent.y + heights[node.depth - 1] + box.gapY : box.margin;
  }
  const height = heights.reduce((sum, row) => sum + row + box.gapY, 2 * box.margin - box.gapY);
  return { shown, width: right - left + 2 * box.margin, height };
}
