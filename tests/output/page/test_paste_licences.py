"""The paste page carries the licence of everything that it bundles."""

from importlib.metadata import PathDistribution
from io import BytesIO
from zipfile import ZipFile

import pytest

from paste_page import bundle, licences
from tests.support.helpers import require


@pytest.fixture(scope="module")
def notices():
    require((bundle.NODE_MODULES / "spdx-license-list").is_dir(), "Pyodide and its licences (make paste-page)")
    return {notice.title: notice.text for notice in licences.notices()}


def test_each_bundled_library_has_its_own_licence_file(notices):
    names = ZipFile(BytesIO(bundle.parts()["library.zip"])).namelist()
    packages = {name.partition("/")[0] for name in names if name.endswith(".py")} - {"explainer", "paste_page"}
    texts = {title.split()[0].lower().replace("-", "_"): text for title, text in notices.items()}
    assert "lark" in packages
    assert [package for package in packages if "Copyright" not in texts[package]] == []


@pytest.mark.parametrize(
    "words", ["Mozilla Public License Version 2.0", "PYTHON SOFTWARE FOUNDATION LICENSE", "Secret Labs", "Mark Adler"]
)
def test_pyodide_python_and_what_they_embed_have_notices(notices, words):
    assert any(words in text for text in notices.values())


def test_a_library_without_a_licence_stops_the_build(tmp_path, monkeypatch):
    (info := tmp_path / "bare-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: bare\nVersion: 1\nLicense: MIT\n")
    (info / "RECORD").write_text("bare-1.dist-info/METADATA,,\n")
    monkeypatch.setattr(bundle, "libraries", lambda: [PathDistribution(info)])
    with pytest.raises(licences.MissingLicenceError, match="bare 1 has no licence file"):
        licences.notices()


@pytest.mark.usefixtures("notices")
def test_another_pyodide_stops_the_build_until_its_contents_are_checked(monkeypatch):
    monkeypatch.setattr(licences, "_LISTED_FOR_PYODIDE", "0.1")
    with pytest.raises(licences.MissingLicenceError, match="links in"):
        licences.notices()
