import pytest

from explainer.privacy.pieces import pieces_of


@pytest.fixture(autouse=True)
def _no_remembered_pieces():
    """An answer cached by an earlier test would hide a mutant from this one."""
    pieces_of.cache_clear()
