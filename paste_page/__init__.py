"""The paste page: explainer in one HTML file, for those who have no Python. `make paste-page` builds it."""
