"""The manual's links and paths lead somewhere."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FOLDERS = ("camp_site", "deploy", "docs", "engine", "sessions_app", "static", "templates", "tests")
PATHS = [
    f"/{path.relative_to(ROOT).as_posix()}"
    for path in [*ROOT.iterdir(), *(path for folder in FOLDERS for path in (ROOT / folder).rglob("*"))]
    # A folder that has moved can leave its bytecode behind.
    if path.is_file() and "__pycache__" not in path.parts
]
# A source file, a folder, or anything under one of the top folders.
PATH = re.compile(rf"\w[\w./-]*(?:\.(?:py|js|css|toml|ya?ml|conf|grammar)|/)|(?:{'|'.join(FOLDERS)})/[\w./-]+")
MADE_BY_THE_OPERATOR = ("deploy/.env", "deploy/tls/")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def inlines(page):
    return [token for block in blocks(page) for token in block.children or ()]


def anchors(page):
    tokens = blocks(page)
    headings = [tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    url = urlsplit(link)
    if url.scheme:
        return True
    target = page.parent / unquote(url.path) if url.path else page
    return target.exists() and (not url.fragment or url.fragment in anchors(target))


def exists(name):
    """A page may leave out the folders above, where its text has named them."""
    return any(path.endswith(f"/{name}") or f"/{name.rstrip('/')}/" in path for path in PATHS)


@each_page
def test_links_and_anchors_resolve(page):
    links = filter(None, (token.attrGet("href") or token.attrGet("src") for token in inlines(page)))
    assert [link for link in links if not leads_somewhere(page, link)] == []


@each_page
def test_named_paths_exist(page):
    names = [token.content for token in inlines(page) if token.type == "code_inline" and PATH.fullmatch(token.content)]
    modules = re.findall(r"python -m ((?:engine|tests)[\w.]+)", page.read_text(encoding="utf-8"))
    assert [name for name in names if not exists(name) and not name.startswith(MADE_BY_THE_OPERATOR)] == []
    folders = [module.replace(".", "/") for module in modules]
    assert [name for name in folders if not exists(f"{name}.py") and not exists(f"{name}/__main__.py")] == []


def test_the_readme_links_to_every_page():
    links = {token.attrGet("href") for token in inlines(PAGES[0])}
    assert {f"docs/{page.name}" for page in PAGES[1:]} <= links
