import pytest


@pytest.fixture
def device():
    return {"viewport": {"width": 1280, "height": 800}}


@pytest.fixture
def page(browser, device):
    page = browser.new_page(**device)
    troubles = []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("dialog", lambda dialog: troubles.append(dialog.dismiss() or "a dialog"))
    page.on("console", lambda message: message.type == "error" and troubles.append(message.text))
    page.on("request", lambda request: request.url.startswith("file:") or troubles.append(request.url))
    yield page
    page.close()
    assert troubles == []
