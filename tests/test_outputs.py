"""Every output has the same shape, and the pages know nothing else of it."""

from dataclasses import replace

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

import mpcn
from mpcn.explain.output import Explainer, Output
from mpcn.explain.parts import Entry, PointedReview, Pointer, Reason, Step, Word, WordModel, cut_up
from mpcn.explain.rating import ABOUT
from mpcn.explain.scene import Detail
from mpcn.guided.contribution import Contribution
from mpcn.store.bundle import Bundle
from mpcn.ui import selection, show
from tests.samples import ROOT, asked


class Length(Output):
    """A third output: the length of the user's first review, or of the forced one."""

    about = replace(ABOUT, name="length", title="Length", unit="letters", shadings={"none": "None"})
    numbers, figures = property(lambda self: {"score": self.score}), property(lambda self: {})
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

    def word_model(self, wanted):
        return WordModel([{at: cut_up(self.evidence(side)[at].text, []) for at in wanted[side]} for side in (0, 1)])

    def repoint(self, temperatures, draws, forced):
        picks = np.broadcast_to(
            forced[:, :1].clip(0), (max(map(len, (temperatures, draws, forced))), *self.picks.shape)
        )
        return picks, self.logits(0)[picks[:, 0, 0]]

    def rescored(self, scenario):
        return Length(scenario).score


class LengthExplainer(Explainer):
    about, order, parts, probe = Length.about, "By length.", (), None

    def explain(self, *arguments):
        return Length(*arguments)

    def best(self, user, wanted):
        return [Entry(item, item, "length", 1.0, 3.0, Length.reasoning) for item in ("P001", "P002")]


@pytest.mark.parametrize("name", ["rating", "interest"])
def test_each_output_answers_the_same_questions(pair, name):
    demo = mpcn.load("demo")

    def explain(item=pair["item"], **choices):
        return demo.explain(pair["user"], item, output=name, **choices).outputs[name]

    output, other = explain(), explain("P001")
    assert sum(row.value for row in output.contributions) == pytest.approx(output.score, abs=1e-4)
    assert sum(row.value for row in output.minus(other)) == pytest.approx(output.score - other.score, abs=1e-4)
    assert output.effect_map(1)[4, 2] == pytest.approx(explain(force={1: (4, 2)}).score, abs=1e-5)
    assert output.sweep([3], 2).scores[0] == pytest.approx(explain(temperature=3, draw=2).score, abs=1e-5)
    review, change = output.leave_one_out()[0]
    assert explain(edits=[review.removal]).score - output.score == pytest.approx(change, abs=1e-4)


def test_a_third_output_needs_no_edit_to_a_page_or_an_export(monkeypatch, pair):
    import streamlit as st

    usual = Bundle.explainers.func
    monkeypatch.setattr(
        Bundle, "explainers", property(lambda one: usual(one) | {"length": LengthExplainer(one.engine)})
    )
    explanation = mpcn.load("demo").explain(**pair)
    letters = len(explanation.outputs["length"].evidence(0)[0].text)
    assert explanation.to_dict()["length"]["contributions"][0]["value"] == letters
    assert (
        "length_contribution" in explanation.to_csv()
        and f"{letters}.00" in explanation.to_html().partition("This pair\\u0027s length")[2]
    )
    monkeypatch.setattr(selection, "_open", {})
    drawn = asked("scene", model="demo", output="length", whole="", lesson="", **pair)["scene"]
    assert drawn["ledger"]["rows"][0]["value"] == f"+{letters}.00" and drawn["steps"][0][0]["name"] == "Count"
    assert f"{letters}.00" in asked("temperatures", model="demo", output="length", **pair)["scene"]["sentence"]
    for page, view, expected in (
        ("what_if", {"tab": "which"}, f"{letters}.00"),
        ("recommend", {"by": "length", "tab": "why"}, "lead by length"),
    ):
        source = (ROOT / "pages" / f"{page}.py").read_text("utf-8")
        script = f"from mpcn.ui import address\naddress.arrive()\n{source}"
        show._registered.cache_clear()
        app = AppTest.from_string(script, default_timeout=60)
        app.query_params.update({"model": "demo", "output": "length"} | pair | view)
        monkeypatch.setattr(st, "page_link", lambda *_, **__: None)
        shown = "".join(str(element.proto) for kind in ("html", "bidi_component") for element in app.run().get(kind))
        assert not app.exception and expected in shown and "mpcn-error" not in shown, page


@pytest.mark.parametrize(("detail", "expected"), [(Detail(), 2), (Detail(every_text=True, effects=True), 3)])
def test_a_click_on_a_cell_runs_the_network_for_it_for_the_free_pair_and_once_for_all_cells(pair, detail, expected):
    demo, passes = mpcn.load("demo"), []
    demo.explain(**pair).scene()  # the model's usual pairs are run once
    demo.network.register_forward_hook(lambda *_: passes.append(1))
    assert demo.explain(**pair, force={0: (2, 3)}).scene(detail)["forced"][0]
    assert len(passes) == expected
