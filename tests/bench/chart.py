"""Draws results as one SVG picture: a panel for each that compares things, or follows memory."""

import textwrap
from collections.abc import Iterator
from html import escape

from results import Figure, Result, number, quantity

COLUMNS = 2
PANEL_WIDTH, PANEL_HEIGHT, MARGIN = 450, 170, 20
LABEL_WIDTH, PLOT_WIDTH, ROW_HEIGHT, BAR_HEIGHT, TITLE_HEIGHT = 215, 140, 25, 16, 28
MOST_BARS = (PANEL_HEIGHT - TITLE_HEIGHT) // ROW_HEIGHT
LABEL_CHARACTERS, TEXT_HEIGHT = 34, 12
LINE_LEFT, LINE_WIDTH, LINE_HEIGHT = 55, 350, 90
OURS, PEER, INK = "#2563eb", "#9ca3af", "#1f2937"


def _text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(words)}</text>'


def _bars(figures: list[Figure]) -> Iterator[str]:
    longest = max(figure.value for figure in figures)
    for row, figure in enumerate(figures):
        top, length = TITLE_HEIGHT + row * ROW_HEIGHT, figure.value / longest * PLOT_WIDTH
        lines = textwrap.wrap(figure.name, LABEL_CHARACTERS)
        for index, line in enumerate(lines):
            yield _text(LABEL_WIDTH - 8, top + 12 + (index - (len(lines) - 1) / 2) * TEXT_HEIGHT,
                        line, 'text-anchor="end"')
        yield (f'<rect x="{LABEL_WIDTH}" y="{top}" width="{length:.1f}" height="{BAR_HEIGHT}" '
               f'fill="{PEER if figure.peer else OURS}"/>')
        yield _text(LABEL_WIDTH + length + 6, top + 12, quantity(figure.value, figure.unit))


def _line(series: list[tuple[float, float]]) -> Iterator[str]:
    end, most = series[-1][0], max(size for _, size in series)
    bottom, right = TITLE_HEIGHT + LINE_HEIGHT, LINE_LEFT + LINE_WIDTH
    points = {round(LINE_LEFT + seconds / end * LINE_WIDTH): bottom - size / most * LINE_HEIGHT
              for seconds, size in series}
    yield f'<path d="M{LINE_LEFT} {TITLE_HEIGHT}V{bottom}H{right}" fill="none" stroke="{PEER}"/>'
    yield (f'<polyline points="{" ".join(f"{x},{y:.1f}" for x, y in points.items())}" fill="none" '
           f'stroke="{OURS}" stroke-width="2"/>')
    yield _text(LINE_LEFT - 6, TITLE_HEIGHT + 4, quantity(most, "MB"), 'text-anchor="end"')
    yield _text(LINE_LEFT - 6, bottom + 4, "0", 'text-anchor="end"')
    yield _text(right, bottom + 16, f"{number(end)} s", 'text-anchor="end"')


def _panel(result: Result) -> list[str]:
    """The figures that share the first one's unit are those that can be compared."""
    alike = [figure for figure in result.figures if figure.unit == result.figures[0].unit]
    if not result.series and not 2 <= len(alike) <= MOST_BARS:
        return []
    return [_text(0, 14, result.title, 'font-weight="bold" font-size="14"'),
            *(_line(result.series) if result.series else _bars(alike))]


def draw(results: list[Result]) -> str:
    panels = list(filter(None, map(_panel, results)))
    width = COLUMNS * PANEL_WIDTH + MARGIN
    height = (len(panels) + COLUMNS - 1) // COLUMNS * PANEL_HEIGHT + MARGIN
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
             f'viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif" '
             f'font-size="12" fill="{INK}">', '<rect width="100%" height="100%" fill="white"/>']
    for index, panel in enumerate(panels):
        row, column = divmod(index, COLUMNS)
        lines += [f'<g transform="translate({MARGIN + column * PANEL_WIDTH} '
                  f'{MARGIN + row * PANEL_HEIGHT})">', *panel, "</g>"]
    return "\n".join([*lines, "</svg>", ""])
