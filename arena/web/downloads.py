"""Sends a file that the browser saves, and never shows or runs."""

from flask import Response


def attachment(filename: str, content: str | bytes) -> Response:
    """Answer with a text file, or with a binary one if `content` is bytes.

    `filename` must have only ASCII letters and digits, dots, hyphens and underscores.
    """
    if isinstance(content, str):
        response = Response(content.encode(errors="backslashreplace"), mimetype="text/plain")
    else:
        mimetype = "application/zip" if filename.endswith(".zip") else "application/octet-stream"
        response = Response(content, mimetype=mimetype)
    response.headers.set("Content-Disposition", "attachment", filename=filename)
    return response
