project = "ngraph"
extensions = ["myst_parser"]
myst_heading_anchors = 3
html_theme_options = {"page_width": "1100px"}
