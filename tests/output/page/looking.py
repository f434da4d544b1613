"""What a person sees on the page."""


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
