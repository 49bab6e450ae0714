"""What a surface is given to show."""

from typing import Literal

from workyard.values import Value

ArtifactKind = Literal["markdown", "code", "image", "svg", "pdf", "table", "html", "canvas", "binary"]


class ArtifactTable(Value):
    above: list[str]
    """Lines before the header, such as a title."""
    header: list[str]
    rows: list[list[str]]
    """Each is as long as `header`. Cells are text, as the file spells them."""


class CanvasPlacement(Value):
    x: float | None = None
    y: float | None = None
    w: float | None = None
    h: float | None = None
    z: float | None = None


class CanvasDocument(Value):
    id: str
    """Unique in its canvas."""
    path: str
    """From the workspace's root. It is an artifact in its own right."""
    kind: ArtifactKind
    version: str
    url: str | None
    """As an artifact's, for `svg`, `image`, `html` and `pdf`."""
    layout: CanvasPlacement | None
    skip: bool
    """Slides leave it out, and a board shows it."""


class Canvas(Value):
    editor: Literal["slides", "board", "unknown"]
    documents: list[CanvasDocument]
    """In order, and all on disk."""
    thumbnail: str | None
    """Its URL."""


class Artifact(Value):
    workspace: str
    path: str
    """From the root, in its one spelling: two paths to the same artifact give the same."""
    kind: ArtifactKind
    version: str
    """It changes with the content, and with that of the files that a page or a canvas is made of."""
    bytes: int
    """0 for a canvas."""
    url: str | None = None
    """It needs no cookie, holds the version, and lasts for hours.

    For `image` and `svg` it is a picture, for `pdf` the bytes, and for `html` a page to put in a frame or to
    open by itself. For `markdown`, resolve the path of an image against it, and add its query.
    """
    text: str | None = None
    """For `markdown`, `code`, `html`, `svg` and `table`."""
    table: ArtifactTable | None = None
    canvas: Canvas | None = None
    warnings: list[str]
    """For the person: what was cut, left out or not understood."""
