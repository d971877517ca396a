"""Write docs/api from the docstrings, as Markdown that is readable without a build."""

import importlib
import inspect
import re
import textwrap
from functools import cached_property
from pathlib import Path

FOLDER = Path(__file__).resolve().parent / "api"
MODULES = ["ngraph"] + [
    f"ngraph.{name}"
    for name in (
        "cluster", "correlation", "exceptions", "io", "ops", "plot", "semantics", "sentences",
        "stemma", "trees",
    )
]  # fmt: skip
LISTS = {"Attributes", "Parameters", "Raises", "Returns", "See Also", "Yields"}
SCIKIT_LEARN_HOOKS = {"get_params", "set_params", "get_metadata_routing", "set_output"}


def inline(text):
    """reStructuredText's roles and literals as Markdown's code."""
    text = re.sub(r":\w+:`~(?:\w+\.)*(\w+)`", r"`\1`", text)
    return re.sub(r":\w+:(?=`)", "", text).replace("``", "`")


def list_item(lines):
    """From a name, perhaps with " : " and its type, and the indented lines that describe it."""
    head, *description = lines.splitlines()
    name, _, kind = head.partition(" : ")
    parts = [f"- `{name.replace('`', '')}`" if " " not in name.replace(", ", "") else f"- {name}"]
    parts += [f" ({kind})"] * bool(kind) + [":"] * bool(description)
    return "".join(parts) + "".join(f"\n{line[2:]}" for line in description)


def paragraphs(text):
    """An indented paragraph or a session of Python keeps its layout."""
    for paragraph in re.split(r"\n\n+", text.strip("\n")):
        if paragraph.startswith((" ", ">>>")):
            language = "pycon" if paragraph.startswith(">>>") else "text"
            lines = textwrap.dedent(paragraph).replace("<BLANKLINE>", "")
            yield f"```{language}\n{lines}\n```"
        else:
            yield inline(re.sub(r"::$", ":", paragraph))


def markdown(docstring):
    """Of a docstring in NumPy's style."""
    summary, *sections = re.split(r"^(\w[\w ]*)\n-{4,}\n", docstring or "", flags=re.MULTILINE)
    blocks = list(paragraphs(summary))
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        blocks.append(f"**{title}**")
        if title == "See Also":  # there the description follows the colon
            body = body.replace(" : ", "\n    ")
        if title in LISTS:
            items = re.split(r"\n+(?=\S)", inline(body).strip())
            blocks.append("\n".join(map(list_item, items)))
        else:
            blocks += paragraphs(body)
    return "\n\n".join(filter(None, blocks))


def call(name, function):
    """The signature without its types, which the docstring gives in words."""
    parameters = inspect.signature(function).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    text = f"{name}{inspect.Signature(bare)}"
    text = re.sub(r"<(?:class '|function )([\w.]+)[^>]*>", r"\1", text).replace("<factory>", "...")
    return textwrap.fill(text, 100, subsequent_indent="    ", break_on_hyphens=False)


def members(kind):
    """The documented methods and properties that a class has from this library, by name."""
    found = {}
    for base in kind.__mro__:
        for name, member in vars(base).items():
            is_property = isinstance(member, property | cached_property)
            member = member if is_property else getattr(base, name, None)
            is_ours = base.__module__.startswith("ngraph") and (is_property or is_own(member))
            if is_ours and name[0] != "_" and name not in SCIKIT_LEARN_HOOKS and member.__doc__:
                found.setdefault(name, member)
    return found


def is_own(method):
    return inspect.isroutine(method) and getattr(method, "__module__", "").startswith("ngraph")


def entry(heading, name, item):
    is_class = inspect.isclass(item)
    has_arguments = callable(item) and (
        not is_class or inspect.isfunction(item.__init__) or hasattr(item, "_fields")
    )
    blocks = [heading, f"```py\n{call(name, item)}\n```" if has_arguments else ""]
    blocks.append(markdown(inspect.cleandoc(item.__doc__ or "")))
    for own_name, member in members(item).items() if is_class else ():
        blocks.append(entry(f"### {name}.{own_name}", own_name, member))
    return "\n\n".join(filter(None, blocks))


def public_items(module):
    own = (name for name, item in vars(module).items() if inspect.getmodule(item) is module)
    names = getattr(module, "__all__", None) or [name for name in own if name[0] != "_"]
    items = {name: getattr(module, name) for name in sorted(names, key=str.lower)}
    return {name: item for name, item in items.items() if callable(item)}


def page(name):
    module = importlib.import_module(name)
    note = "Written from the docstrings by `python3 run.py docs`; do not edit."
    blocks = [f"# {name}", f"{note} [The index](../api.md) lists the names by topic."]
    blocks.append(markdown(inspect.getdoc(module)))
    blocks += [entry(f"## {own}", own, item) for own, item in public_items(module).items()]
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for each in MODULES:
        (FOLDER / f"{each}.md").write_text(page(each), "utf-8")
