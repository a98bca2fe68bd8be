"""No label breaks a chart, and no fault of the renderer ends our process."""

import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from mpcn import MPCNError
from mpcn.explain.waterfall import steps
from mpcn.guided.contribution import Contribution
from mpcn.view import renderer
from mpcn.view.waterfall import waterfall
from mpcn.wording import short
from tests.samples import ROOT

FAMILY, FLAG = "👨‍👩‍👧‍👦", "🇳🇴"
LABELS = {
    "emoji": "🎉" * 90,
    "joined": FAMILY * 40,
    "flags": FLAG * 60,
    "CJK": "好𠮷" * 50,
    "right to left": "\u202eמוצר מצוין ممتاز " * 9,
    "controls": "a\x00\x0b\x1b\x85\ud83d\uffff\u2028b" * 20,
    "markup": '\U000110bd<script>&"🏽' * 9,
    "private use": "\ue000🎉" * 50,
}


def figure(*labels):
    return waterfall(steps([Contribution("rest", label, 0.1) for label in labels], ("From", 3.0), "To", (1, 5)))


def texts(svg):
    return [element.text or "" for element in ElementTree.fromstring(svg).findall(".//{*}text")]


@pytest.mark.parametrize("kind", LABELS)
def test_a_label_is_drawn_as_its_own_beginning_wherever_it_is_cut(kind):
    labels = ["§" + "W" * lead + LABELS[kind] for lead in (0, 1, 20, 21, 22, 23)]
    svg = figure(*labels).file(".svg")
    drawn = [text for text in texts(svg) if text.startswith("§")]
    assert len(drawn) == len(labels)
    for label, text in zip(labels, drawn, strict=True):
        assert len(text) > 20 and short(label, 80).startswith(text.rstrip("…"))
    assert figure(labels[0]).file(".png").startswith(b"\x89PNG")


@pytest.mark.parametrize("whole", [FAMILY, FLAG, "e\u0301", "👍🏽"])
def test_short_cuts_between_whole_characters(whole):
    for limit in range(8, 24):
        assert short(whole * 30, limit) == whole * ((limit - 1) // len(whole)) + "…"


def test_the_renderer_starts_again_after_it_dies_or_refuses():
    before = figure("one").file(".svg")
    renderer._processes[os.getpid()].kill()
    renderer._processes[os.getpid()].wait()
    with pytest.raises(MPCNError, match="could not be drawn"):
        renderer.to_svg({"mark": "no such mark"})
    assert texts(figure("one").file(".svg")) == texts(before)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_a_cap_on_virtual_memory_ends_in_a_message():
    script = (
        "import resource; resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31));"
        "from mpcn.view.renderer import to_svg; to_svg({'mark': 'point'})"
    )
    ended = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert ended.returncode == 1 and "MPCNError: The chart renderer stopped" in ended.stderr
