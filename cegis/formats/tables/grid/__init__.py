"""The cells of a table and their places, from any container."""

from cegis.formats.tables.grid import delimited, markdown
from cegis.formats.tables.grid.header import Grid, Sheet, grid_of
from cegis.formats.tables.grid.notations import without_extra_rows
from cegis.formats.tables.grid.turning import turned
from cegis.formats.tables.options import TableOptions
from cegis.formats.text import decode
from cegis.runtime.errors import InputError

__all__ = ["Grid", "read_grid"]


def read_grid(content: str | bytes, format: str, source: str, options: TableOptions) -> Grid:
    """With a row for each rule or observation, however the file lays them out."""
    sheet = _sheet(content, format, source, options)
    return without_extra_rows(turned(sheet) or grid_of(sheet))


def _sheet(content: str | bytes, format: str, source: str, options: TableOptions) -> Sheet:
    if format == "workbook":
        from cegis.formats.tables.grid.workbook import read_workbook

        data = content if isinstance(content, bytes) else content.encode()
        return read_workbook(data, options.sheet, source)
    text = decode(content, source)
    if not text.strip():
        raise InputError("this file is empty", source)
    if format == "markdown" or markdown.is_markdown(text):
        return markdown.read_markdown(text, options.sheet, source)
    options.refuse(["sheet"], "goes with a workbook or a Markdown page", source)
    return delimited.read_delimited(text, source, "\t" if format == "tsv" else ",")
