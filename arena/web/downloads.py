"""Sends a file that the browser saves, and never shows or runs."""

from flask import Response


def attachment(filename: str, content: str | bytes) -> Response:
    """Answer with a text file, or with a zip if `content` is bytes.

    `filename` must be in ASCII, and not come from a user.
    """
    if isinstance(content, str):
        response = Response(content.encode(errors="backslashreplace"), mimetype="text/plain")
    else:
        response = Response(content, mimetype="application/zip")
    response.headers.set("Content-Disposition", "attachment", filename=filename)
    return response
