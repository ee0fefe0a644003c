"""The Flask side: its routes, its headers and its own templates."""

from typing import Any
from urllib.parse import urlencode

from flask import Flask, Response, abort, redirect, render_template, request, send_file
from flask.typing import ResponseReturnValue

from examples.visitors.book import book
from providers.kit.core import RUNTIME, Core


def draw(view: str, **data: Any) -> str:
    return render_template([f"{view}.html", "missing.html"], **data)


app = Flask(__name__)
app.config["MAX_CONTENT_LENGTH"] = 4_000_000
core = Core(book, draw)


@app.get("/")
def page() -> ResponseReturnValue:
    if request.headers.get("Sec-Fetch-Dest") != "iframe":
        return redirect(f"{core.root_origin}/?{urlencode({'open': book.id})}")
    return render_template("page.html", root=core.root_origin)


@app.get("/app/static/<name>")
def runtime(name: str) -> Response:
    return send_file(RUNTIME.get(name) or abort(404))


@app.post("/app/<name>")
def respond(name: str) -> ResponseReturnValue:
    return core.respond(name, request.get_data(), request.origin, request.cookies)


@app.get("/healthz")
def health() -> ResponseReturnValue:
    return "ok", {"Access-Control-Allow-Origin": "*"}


@app.after_request
def let_root_frame(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = f"default-src 'self'; frame-ancestors {core.root_origin}"
    response.headers["Origin-Agent-Cluster"] = "?1"
    return response
