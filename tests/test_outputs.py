"""Every output has the same shape, and the pages know nothing else of it."""

from dataclasses import replace

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

import mpcn
from mpcn.explain import outputs
from mpcn.explain.output import Output
from mpcn.explain.parts import Contribution, Entry, PointedReview, Pointer, Step, Word
from mpcn.explain.rating.about import ABOUT
from mpcn.explain.reason import Reason
from mpcn.ui import components
from tests.samples import ROOT


class Length(Output):
    """A third output: the length of the user's first review, or of the forced one."""

    about = replace(
        ABOUT,
        name="length",
        prefix="length-",
        noun="length",
        title="Length",
        headline="Letters",
        unit="letters",
        shadings={"none": "None"},
    )
    scale, shades, reasoning = (0, 100), (0, 1), Reason("It is this long.")
    affinity = property(lambda self: np.ones([len(self.evidence(side)) for side in (0, 1)]))
    picks = property(lambda self: self.forced[:1].clip(0))
    score = property(lambda self: float(self.logits(0)[self.picks[0, 0]]))
    contributions = property(lambda self: [Contribution("letters", "Letters", self.score)])

    @property
    def pointers(self):
        reviews = [
            PointedReview(**vars(self.evidence(side)[0]), position=0, words=[Word("a", "", 1)]) for side in (0, 1)
        ]
        return [Pointer(*reviews, False)] * self.config.pointers

    def logit_terms(self, side):
        return {"Logit": np.array([len(review.text) for review in self.evidence(side)], float)}

    def steps(self, pointer):
        return [Step("Count", "Count them.", "n", "sum")]

    def sample(self, temperatures, draws, forced):
        shape = len(temperatures), len(draws)
        return np.zeros((*shape, *self.picks.shape), int), np.full(shape, self.score)

    def forced_scores(self, forced):
        return self.logits(0)[forced[:, 0, 0]]

    @classmethod
    def best(cls, user, wanted):
        return [Entry(item, item, 1.0, 3.0, cls.reasoning) for item in ("P001", "P002")]


@pytest.mark.parametrize("name", ["rating", "interest"])
def test_each_output_answers_the_same_questions(pair, name):
    demo = mpcn.load("demo")

    def explain(item=pair["item"], **choices):
        return demo.explain(pair["user"], item, output=name, **choices).outputs[name]

    output, other = explain(), explain("P001")
    assert output.start.value + sum(row.value for row in output.moves) == pytest.approx(output.score, abs=1e-4)
    assert sum(row.value for row in output.minus(other)) == pytest.approx(output.score - other.score, abs=1e-4)
    assert output.effect_map(1)[4, 2] == pytest.approx(explain(force={1: (4, 2)}).score, abs=1e-5)
    assert output.sweep([3], 2).scores[0] == pytest.approx(explain(temperature=3, draw=2).score, abs=1e-5)
    review, change = output.leave_one_out()[0]
    assert explain(edits=[review.removal]).score - output.score == pytest.approx(change, abs=1e-4)


def test_a_third_output_needs_no_edit_to_a_page_or_an_export(monkeypatch, pair):
    import streamlit as st

    monkeypatch.setattr(outputs, "OUTPUTS", [*outputs.OUTPUTS, Length])
    explanation = mpcn.load("demo").explain(**pair)
    letters = len(explanation.evidence(0)[0].text)
    assert explanation.to_dict()["length"]["contributions"][0]["letters"] == letters
    assert (
        "length_contribution" in explanation.to_csv()
        and f"{letters}.00" in explanation.to_html().partition('id="length"')[2]
    )
    st.cache_resource.clear()
    for page, view, expected in (
        ("explain", {"effect": "1"}, f"{letters}.00"),
        ("temperature", {}, f"{letters}.00"),
        ("what_if", {"tab": "which"}, f"{letters}.00"),
        ("how_it_works", {}, "Count"),
        ("recommend", {"by": "length", "tab": "why"}, "lead in length"),
    ):
        source = (ROOT / "pages" / f"{page}.py").read_text("utf-8")
        script = f"from mpcn.ui import address\naddress.arrive()\n{source}"
        components._registered.clear()
        app = AppTest.from_string(script, default_timeout=60)
        app.query_params.update({"model": "demo", "output": "length"} | pair | view)
        monkeypatch.setattr(st, "page_link", lambda *_, **__: None)
        shown = "".join(str(element.proto) for kind in ("html", "bidi_component") for element in app.run().get(kind))
        assert not app.exception and expected in shown and "mpcn-error" not in shown, page
    st.cache_resource.clear()
