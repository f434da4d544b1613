import pytest

import explainer


@pytest.fixture
def open_html(page, tmp_path):
    def open_page(html):
        (tmp_path / "plan.html").write_text(html)
        page.goto((tmp_path / "plan.html").as_uri())
        return page

    return open_page


@pytest.fixture
def show(open_html):
    """Opens the page of some plans, or of their text."""
    return lambda plans: open_html(
        explainer.render(explainer.parse(plans) if isinstance(plans, str) else plans, "html")
    )


@pytest.fixture
def show_files(open_html, cli):
    return lambda *arguments: open_html(cli("show", "--format", "html", *arguments).out)


@pytest.fixture
def visit(open_html, cli):
    """Opens the comparison of two files or folders."""
    return lambda *arguments: open_html(cli("diff", "--format", "html", *arguments).out)
