"""The parts of the web page: its data, templates, styles and scripts."""
