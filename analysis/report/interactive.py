"""A figure as Plotly's JSON."""

import html
import math
from typing import Any

import numpy as np

from analysis.report import figures
from analysis.report.figures import Axis, Band, Bars, Dots, Figure, Heat, Layer, Line, Numbers, shortened
from orchestrator.model.text import printable

_ROW_PIXELS = 24
_LEGEND_PIXELS = 20


def _text(text: str) -> str:
    """Escapes a label, since Plotly reads a subset of HTML in each."""
    return html.escape(printable(text), quote=False).replace("\n", "<br>")


def _numbers(values: Numbers) -> list[float]:
    return [float(f"{value:.6g}") for value in values]


def _axis(axis: Axis) -> dict[str, Any]:
    described: dict[str, Any] = {
        "title": {"text": _text(axis.title), "standoff": 8},
        "type": "log" if axis.log else "linear",
        "automargin": True,
        "zeroline": False,
        "gridcolor": figures.GRID,
        "exponentformat": "SI",
        "minexponent": 1 if axis.unit else 3,
        "ticksuffix": axis.unit,
        "ticks": "",
        "ticklabelstandoff": 4,
    }
    if axis.ticks:
        described["tickvals"] = [value for value, _ in axis.ticks]
        described["ticktext"] = [_text(shortened(text)) for _, text in axis.ticks]
    if axis.limits:
        described["range"] = [math.log10(limit) if axis.log else limit for limit in axis.limits]
    return described


def _whiskers(values: Numbers, bounds: tuple[Numbers, Numbers] | None) -> dict[str, Any]:
    if bounds is None:
        return {"visible": False}
    below, above = np.subtract(values, bounds[0]), np.subtract(bounds[1], values)
    return {"array": _numbers(above), "arrayminus": _numbers(below), "thickness": 1.2, "width": 2}


def _trace(layer: Layer) -> dict[str, Any]:
    match layer:
        case Dots():
            return {
                "mode": "markers",
                "x": _numbers(layer.x),
                "y": _numbers(layer.y),
                "marker": {"color": layer.colour, "size": 7},
                "error_x": _whiskers(layer.x, layer.x_bounds),
                "error_y": _whiskers(layer.y, layer.y_bounds),
            }
        case Line():
            line = {"color": layer.colour, "width": 1.5, "dash": "dot" if layer.dashed else "solid"}
            return {"mode": "lines", "x": _numbers(layer.x), "y": _numbers(layer.y), "line": line}
        case Band():
            x, y = _numbers([*layer.x, *layer.x[::-1]]), _numbers([*layer.lo, *layer.hi[::-1]])
            return {
                "mode": "none",
                "x": x,
                "y": y,
                "fill": "toself",
                "fillcolor": layer.colour,
                "opacity": 0.08,
            }
        case Bars():
            return {
                "type": "bar",
                "orientation": "h",
                "y": _numbers(layer.rows),
                "base": _numbers(layer.starts),
                "x": _numbers(layer.lengths),
                "width": 0.75,
                "marker": {"color": layer.colour, "line": {"width": 0}},
            }
        case Heat():
            return _heat(layer)


def _heat(heat: Heat) -> dict[str, Any]:
    return {
        "type": "heatmap",
        "z": [_numbers(row) for row in heat.values],
        "zmin": -1,
        "zmax": 1,
        "colorscale": [[0, figures.FASTER], [0.5, figures.NEUTRAL], [1, figures.SLOWER]],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "text": [[_text(text) for text in row] for row in heat.texts],
        "texttemplate": "%{text}",
        "textfont": {"color": figures.INK, "size": 11},
        "hovertext": [[_text(text) for text in row] for row in heat.hover],
        "hoverinfo": "text",
    }


def _labelling(layer: Layer) -> dict[str, Any]:
    if isinstance(layer, Heat):
        return {}
    name, hover = getattr(layer, "name", ""), getattr(layer, "hover", ())
    return {
        "name": _text(shortened(name)),
        "showlegend": bool(name),
        "legendgroup": name or getattr(layer, "of", ""),
        "hovertext": [_text(text) for text in hover],
        "hoverinfo": "text" if hover else "skip",
    }


def height(figure: Figure) -> int:
    plot = 62 + _ROW_PIXELS * figure.row_count if figure.row_count else 340
    legend_lines = math.ceil(len(figure.legend) * (max(map(len, figure.legend), default=0) + 8) / 70)
    return plot + _LEGEND_PIXELS * legend_lines + 10


def to_plotly(figure: Figure) -> dict[str, Any]:
    is_heat = any(isinstance(layer, Heat) for layer in figure.layers)
    layout = {
        "height": height(figure),
        "margin": {"l": 10, "r": 16, "t": 16, "b": 10},
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": figures.INK},
        "xaxis": {**_axis(figure.x), "showgrid": not is_heat},
        "yaxis": {**_axis(figure.y), "showgrid": not figure.row_count},
        "showlegend": bool(figure.legend),
        "legend": {
            "orientation": "h",
            "x": 0,
            "xref": "container",
            "y": 0,
            "yref": "container",
            "yanchor": "bottom",
        }
        | {"tracegroupgap": 0, "traceorder": "normal", "maxheight": 0.6},
        "barmode": "overlay",
        "hovermode": "closest",
        "hoverlabel": {"align": "left"},
    }
    return {"data": [{**_trace(layer), **_labelling(layer)} for layer in figure.layers], "layout": layout}
