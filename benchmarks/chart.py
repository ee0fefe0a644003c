"""The jobs' medians as a bar chart."""

from pathlib import Path

from jinja2 import Template

from benchmarks.measure import ms

PATH = Path(__file__).parents[1] / "build" / "jobs.svg"

_CHART = Template("""\
<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 {{ jobs | length * 172 }}" role="img"
  font-family="system-ui, sans-serif" font-size="13">
<title>Median machine time for each job. Each job has its own scale.</title>
<rect width="100%" height="100%" rx="12" fill="#fff"/>
{%- for job, timings in jobs.items() %}
{%- set longest = timings.values() | map(attribute="median") | max %}
<g transform="translate(16 {{ loop.index0 * 172 + 24 }})" fill="#1b1d24">
<text font-weight="600">{{ job }}</text>
{%- for side, timing in timings.items() %}
{%- set y, width = loop.index * 22, (470 * timing.median / longest) | round(1) %}
<text y="{{ y }}">{{ side }}</text>
<rect x="140" y="{{ y - 12 }}" width="{{ width }}" height="15" rx="3"
  fill="{{ '#3558d6' if side.startswith('Root') else '#a5aab8' }}"/>
<text x="{{ width + 146 }}" y="{{ y }}">{{ ms(timing.median) }}</text>
{%- endfor %}
</g>
{%- endfor %}
</svg>
""")


def draw(jobs):
    PATH.parent.mkdir(exist_ok=True)
    PATH.write_text(_CHART.render(jobs=jobs, ms=ms))
