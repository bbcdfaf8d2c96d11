"""Filling in the templates of pages."""

import json
import re
from base64 import b64encode
from hashlib import sha256
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from geoml.report.formatting import tone
from geoml.report.language import Say, speaker


def _inline(svg: str) -> str:
    """Fit an SVG file into a page: drop its prologue, and the ids that every figure repeats."""
    svg = re.sub(r' xmlns(?::xlink)?="[^"]*"', "", svg[svg.index("<svg") :], count=2)
    return re.sub(r'<g id="[^"]*"', "<g", svg)


def _math(formula: str) -> str:
    """Set `_j` as a subscript and `^2` as a power. A formula holds none of the user's text."""
    lowered = re.sub(r"_(\w+)", r"<sub>\1</sub>", formula)
    return re.sub(r"\^(\d+)", r"<sup>\1</sup>", lowered)


def scripted(script: str, contents: Any) -> dict[str, Any]:
    """What a template needs to hold a script, allow it to run, and give it these contents."""
    text = json.dumps(contents, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    text = text.replace("<", "\\u003c")  # so that no user's text can end its element
    return {
        "script": script,
        "script_hash": b64encode(sha256(script.encode()).digest()).decode(),
        "contents": text,
        "checksum": sha256(text.encode()).hexdigest(),
    }


def render(template: str, lang: str, say: Say | None = None, **values: Any) -> str:
    """Fill in one of templates/. There, the filter `say` translates and `inline` embeds an SVG."""
    environment = Environment(
        loader=PackageLoader("geoml.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # each template is used once, so compiling it is most of its cost
    )
    environment.filters |= {
        "say": say or speaker(lang),
        "tone": tone,
        "inline": _inline,
        "math": _math,
    }
    return environment.get_template(template).render(lang=lang, **values)
