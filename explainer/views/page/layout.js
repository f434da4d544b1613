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
function putBeside(left, right) {
  const shared = Math.min(left.rows.length, right.rows.length);
  const pairs = Array.from({ length: shared }, (_, row) => [left.rows.at(-1 - row), right.rows.at(-1 - row)]);
  const overlap = pairs.reduce((most, [a, b]) => Math.max(most, a[1] + left.shift - b[0] - right.shift), -Infinity);
  const distance = overlap + BOX.gapX;
  right.shift += distance;
  for (const [a, b] of pairs) {
    a[1] = b[1] + right.shift - left.shift;
    b[0] = a[0] + left.shift - right.shift;
  }
  return [distance, left.rows.length >= right.rows.length ? left : right];
}

function layOut(nodes) {
  for (const node of nodes) node.visible = !node.parent || (node.parent.visible && !node.parent.collapsed);
  const shown = nodes.filter((node) => node.visible);
  const outlines = [];
  for (const node of [...shown].reverse()) {
    const children = node.collapsed ? [] : node.children;
    let outline = children.length ? outlines.pop() : { rows: [], shift: 0 };
    node.x = 0;
    for (const child of children.slice(1)) [child.x, outline] = putBeside(outline, outlines.pop());
    const middle = (children.at(-1)?.x ?? 0) / 2;
    for (const child of children) child.x -= middle;
    outline.shift -= middle;
    outline.rows.push([-outline.shift, BOX.width - outline.shift]);
    outlines.push(outline);
  }
  const { rows, shift } = outlines[0];
  const left = rows.reduce((least, row) => Math.min(least, row[0]), Infinity);
  const right = rows.reduce((most, row) => Math.max(most, row[1]), -Infinity);
  for (const node of shown) {
    node.x += node.parent ? node.parent.x : BOX.margin - left - shift;
    node.y = BOX.margin + node.depth * (BOX.height + BOX.gapY);
  }
  const height = rows.length * (BOX.height + BOX.gapY) - BOX.gapY + 2 * BOX.margin;
  return { shown, width: right - left + 2 * BOX.margin, height };
}
