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
    head, *description = lines.splitlines()
    name, _, kind = head.partition(" : ")
    parts = [f"- `{name.replace('`', '')}`" if " " not in name.replace(", ", "") else f"- {name}"]
    parts += [f" ({kind})"] * bool(kind) + [":"] * bool(description)
    return "".join(parts) + "".join(f"\n{line[2:]}" for line in description)


def paragraphs(text):
    """An indented paragraph, a table or a session of Python keeps its layout."""
    for paragraph in re.split(r"\n\n+", text.strip("\n")):
        if paragraph.startswith((" ", "=", ">>>")):
            language = "pycon" if paragraph.startswith(">>>") else "text"
            yield f"```{language}\n{textwrap.dedent(paragraph)}\n```"
        else:
            yield inline(re.sub(r"::$", ":", paragraph))


def markdown(docstring):
    """Of a docstring in NumPy's style."""
    summary, *sections = re.split(r"^(\w[\w ]*)\n-{4,}\n", docstring or "", flags=re.MULTILINE)
    blocks = list(paragraphs(summary))
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        blocks.append(f"**{title}**")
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
    text = re.sub(r"<(?:class '|function )([\w.]+)[^>]*>", r"\1", text)
    return textwrap.fill(text, 100, subsequent_indent="    ", break_on_hyphens=False)


def members(kind):
    """The documented methods and properties that a class has from this library."""
    seen = set(SCIKIT_LEARN_HOOKS)
    for base in kind.__mro__:
        for name, member in vars(base).items():
            if name not in seen and name[0] != "_" and base.__module__.startswith("ngraph"):
                if isinstance(member, property | cached_property) and member.__doc__:
                    yield name, name, member
                elif is_own_method(method := getattr(kind, name, None)) and method.__doc__:
                    yield name, call(name, method), method
            seen.add(name)


def is_own_method(member):
    return inspect.isroutine(member) and getattr(member, "__module__", "").startswith("ngraph")


def entry(name, item):
    blocks = [f"## {name}"]
    is_class = inspect.isclass(item)
    if not is_class or (inspect.isfunction(item.__init__) and not hasattr(item, "_is_protocol")):
        blocks.append(f"```py\n{call(name, item)}\n```")
    blocks.append(markdown(inspect.cleandoc(item.__doc__ or "")))
    for own_name, signature, member in members(item) if is_class else ():
        blocks.append(f"### {name}.{own_name}")
        blocks += [f"```py\n{signature}\n```"] * (signature != own_name)
        blocks.append(markdown(inspect.cleandoc(member.__doc__)))
    return "\n\n".join(filter(None, blocks))


def public_items(module):
    own = (name for name, item in vars(module).items() if inspect.getmodule(item) is module)
    names = getattr(module, "__all__", None) or [name for name in own if name[0] != "_"]
    items = {name: getattr(module, name) for name in sorted(names, key=str.lower)}
    return {name: item for name, item in items.items() if callable(item)}


def page(name):
    module = importlib.import_module(name)
    note = "Written from the docstrings by `python3 run.py docs`; do not edit."
    entries = [entry(*each) for each in public_items(module).items()]
    blocks = [f"# {name}", f"{note} [The index](../api.md) lists the names by topic.", *entries]
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for each in MODULES:
        (FOLDER / f"{each}.md").write_text(page(each), "utf-8")
