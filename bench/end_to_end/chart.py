"""Draws the heats against peers as SVG."""

from agent import Tidemark
from heats import Heat
from peers import Flink, FluentBit, Vmagent, peers_of
from workloads import WORKLOADS

# There is no background, and these are of middle brightness, to suit light and dark pages alike.
INK = "#747d88"
LOOKS = {
    Tidemark.name: ("Tidemark", "#2f81f7"),
    Vmagent.name: ("vmagent", "#d9822b"),
    FluentBit.name: ("Fluent Bit", "#2a9d8f"),
    Flink.name: ("Flink", "#b563c4"),
}
WIDTH, LEFT, LONGEST_BAR, TOP = 760, 90, 520, 84
BAR, GAP = 14, 12


def draw(heats: list[Heat]) -> str | None:
    """Rates differ a hundredfold between workloads, so a bar is a multiple of the best peer."""
    leads = [(heat, lead) for heat in heats if (lead := heat.lead())]
    if not leads:
        return None
    unit = LONGEST_BAR / max(1, *(lead for _, lead in leads))
    parts, y = _heading(), TOP
    for heat, lead in leads:
        names = [Tidemark.name, *peers_of(WORKLOADS[heat.workload])]
        middle = y + BAR * len(names) / 2
        parts.append(_text(LEFT - 10, middle + 4, heat.workload, 'text-anchor="end"'))
        for name in names:
            length = unit * lead * heat.rate(name) / heat.rate(Tidemark.name)
            parts.append(_box(LEFT, y, length, name))
            rate = f"{heat.rate(name):#.3g}"
            parts.append(_text(LEFT + length + 6, y + 10, rate, 'font-size="11"'))
            y += BAR
        style = f'text-anchor="end" font-size="16" font-weight="bold" fill="{LOOKS[names[0]][1]}"'
        parts.append(_text(WIDTH - 10, middle + 5, f"{lead:.1f}×", style))
        y += GAP
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}" role="img" '
        f'viewBox="0 0 {WIDTH} {y}" font-family="sans-serif" font-size="13" fill="{INK}">',
        *parts,
        "</svg>\n",
    ])


def _heading() -> list[str]:
    title = "Millions of readings per CPU-second"
    parts = [
        f"<title>{title}, for Tidemark and its peers</title>",
        _text(LEFT, 20, title, 'font-size="16" font-weight="bold"'),
        _text(LEFT, 40, "Longer is better. Each workload is scaled to its best peer."),
        _text(WIDTH - 10, 67, "To best peer", 'text-anchor="end"'),
    ]
    for place, (name, (label, _)) in enumerate(LOOKS.items()):
        x = LEFT + 110 * place
        parts += [_box(x, 56, BAR - 2, name), _text(x + BAR + 4, 67, label)]
    return parts


def _box(x: float, y: float, width: float, name: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width:.1f}" height="{BAR - 2}" fill="{LOOKS[name][1]}"/>'


def _text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{text}</text>'
