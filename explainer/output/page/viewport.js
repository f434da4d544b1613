// Zooming and scrolling.

const viewport = byId("viewport");
const ZOOM = { max: 2.5, opening: 1.1, minReadable: 0.62, forLargePlans: 0.8 };

function setZoom(zoom) {
  const { width, height } = state.layout;
  state.zoom = Math.min(ZOOM.max, Math.max(Math.min(0.1, wholeZoom()), zoom));
  Object.assign(byId("canvas").style, { width: `${width}px`, transform: `scale(${state.zoom})` });
  Object.assign(byId("extent").style, { width: `${width * state.zoom}px`, height: `${height * state.zoom}px` });
}

// Scroll bars come and go with the zoom, so this measures with room for them.
function wholeZoom() {
  const { width, height } = state.layout;
  return Math.min(ZOOM.opening, (viewport.offsetWidth - 18) / width, (viewport.offsetHeight - 18) / height);
}

const middleOf = ({ x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 });

// The operator's rectangle on the screen, whether or not its box is painted.
function screenRectOf(node) {
  const [{ x, y }, { zoom }] = [byId("extent").getBoundingClientRect(), state];
  return new DOMRect(x + node.x * zoom, y + node.y * zoom, CARD.width * zoom, node.height * zoom);
}

// The visible area in the layout's units, widened by `margin` screens on each side.
function areaInView(margin) {
  const [left, top, width, height] = [viewport.scrollLeft, viewport.scrollTop, viewport.offsetWidth, viewport.offsetHeight].map((pixels) => pixels / state.zoom);
  return { left: left - margin * width, top: top - margin * height, right: left + (1 + margin) * width, bottom: top + (1 + margin) * height };
}

// What is under the pointer stays where it is, or else the selected operator.
function zoomBy(factor, pointer) {
  const selected = !pointer && state.selected;
  const anchor = pointer ?? middleOf(selected ? screenRectOf(selected) : viewport.getBoundingClientRect());
  const [before, oldZoom] = [byId("extent").getBoundingClientRect(), state.zoom];
  setZoom(state.zoom * factor);
  const [after, scale] = [byId("extent").getBoundingClientRect(), state.zoom / oldZoom];
  viewport.scrollBy(after.x + (anchor.x - before.x) * scale - anchor.x, after.y + (anchor.y - before.y) * scale - anchor.y);
  if (selected) bringIntoView(selected);
  paintWhatCameIntoView();
}

function centreOn(node) {
  const [box, frame] = [screenRectOf(node), viewport.getBoundingClientRect()].map(middleOf);
  viewport.scrollBy(box.x - frame.x, box.y - frame.y);
  paintWhatCameIntoView();
}

function bringIntoView(node) {
  const [box, frame] = [screenRectOf(node), viewport.getBoundingClientRect()];
  const overhang = (start, end, edge, size) => Math.min(start - edge - 24, Math.max(0, end - edge - size + 24));
  viewport.scrollBy(overhang(box.left, box.right, frame.left, viewport.clientWidth), overhang(box.top, box.bottom, frame.top, viewport.clientHeight));
  paintWhatCameIntoView();
}

// On a phone the page scrolls too, and the details cover the bottom of the screen.
function scrollAboveDetails(part) {
  if (getComputedStyle(byId("operator")).position === "fixed") part.scrollIntoView({ block: "start" });
}

// The whole plan if it can be read at that size, or else its costliest operator.
function showOpeningView() {
  setZoom(wholeZoom() >= ZOOM.minReadable ? wholeZoom() : ZOOM.forLargePlans);
  centreOn(shownFor(startingNode()));
}

function startingNode() {
  const { costliest, findings } = drawings[state.plan];
  return state.byId.get(costliest ?? findings[0]?.operator) ?? state.nodes[0];
}
