project = "ngraph"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
autodoc_default_options = {"members": True}
autodoc_member_order = "bysource"
autodoc_typehints = "none"
napoleon_use_ivar = True
# Types are prose, as in "iterable of (text, label)": their words must not become links.
napoleon_use_param = napoleon_use_rtype = False
myst_heading_anchors = 3
html_theme_options = {"page_width": "1100px"}


def skip_metadata_routing(app, what, name, member, skip, options):
    """scikit-learn adds these methods to every estimator."""
    is_request = name.startswith("set_") and name.endswith("_request")
    return True if is_request or name in ("get_metadata_routing", "set_output") else None


def setup(app):
    app.connect("autodoc-skip-member", skip_metadata_routing)
