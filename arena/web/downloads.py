"""Sends a file that the browser saves, and never shows or runs."""

from flask import Response


def attachment(filename: str, content: str | bytes) -> Response:
    """`filename` is the arena's own, in ASCII."""
    if isinstance(content, str):
        response = Response(content.encode(errors="backslashreplace"), mimetype="text/plain")
    else:
        response = Response(content, mimetype="application/zip")
    response.headers.set("Content-Disposition", "attachment", filename=filename)
    return response
