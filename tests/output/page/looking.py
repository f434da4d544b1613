"""What a person sees on the page."""

from urllib.parse import parse_qsl

CONTRAST = """() => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    const luminance = (colours) => {
        for (const colour of colours) { canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1); }
        const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((c) => ((c / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const hasText = (element) => [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
    return [...document.body.querySelectorAll("*")].filter((element) => element.checkVisibility() && hasText(element))
        .map((element) => {
            const behind = [];
            for (let at = element; at; at = at.parentElement) behind.unshift(getComputedStyle(at).backgroundColor);
            const style = getComputedStyle(element);
            const ratio = luminance([element instanceof SVGElement ? style.fill : style.color]) / luminance(behind);
            return [Math.max(ratio, 1 / ratio), element.textContent];
        });
}"""


def address(page):
    return dict(parse_qsl(page.evaluate("location.hash")[1:]))


def box(page, id):
    return page.locator(f".box[data-id='{id}']")


def ids(page, selector):
    return page.eval_on_selector_all(selector, "boxes => boxes.map((box) => Number(box.dataset.id))")


def selected(page):
    return page.inner_text("#operator h2")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def is_on_top(locator):
    """Its middle is on the screen, and nothing covers it."""
    return locator.evaluate("""(element) => {
        const { x, y, width, height } = element.getBoundingClientRect();
        return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }""")


def in_view(page, id):
    return is_on_top(box(page, id))
