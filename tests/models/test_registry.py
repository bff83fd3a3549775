import runpy
import sys

import pytest

from ctlib import InputError
from ctlib.models import Run, load_resolver, register, registry, resolver_class, saving

MODULE = """
from ctlib.models import register, resolver_class

@register("nearest")
class Nearest(resolver_class("s2e")):
    def sentence_scores(self, words, spans, passage):
        return -0.1 * (spans[:, :1] - spans[:, 0]).abs()
"""


def test_a_users_class_loads_through_its_module(small, fit, short, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "my_nearest.py").write_text(MODULE)
    runpy.run_path("my_nearest.py")
    resolver = fit(small(model="nearest", link_bias=50), [short])
    saving.save(resolver, tmp_path / "model")

    monkeypatch.setattr(registry, "_registered", {})  # As in a new process.
    with pytest.raises(InputError, match="CTLIB_RESOLVERS"):
        load_resolver("model")
    monkeypatch.setenv("CTLIB_RESOLVERS", "my_nearest")
    assert load_resolver("model").predict([short]) == resolver.predict([short]) != [()]


def test_a_subclass_of_the_centering_model_has_the_live_graph():
    register("centered")(type("Centered", (resolver_class("s2e+se_ct"),), {}))
    assert Run(model="centered").own_centers


def test_a_users_model_keeps_every_setting():
    register("keeper")(type("Keeper", (resolver_class("c2f"),), {}))
    assert Run(model="keeper", order=2, members=5).members == 5


@pytest.mark.parametrize(
    "name, base, cause",
    [("../x", "s2e", "takes a to z"), ("c2f", "s2e", "ctlib's own"), ("mine", None, "subclass")],
)
def test_a_bad_registration_is_refused(name, base, cause):
    with pytest.raises(InputError, match=cause):
        register(name)(type("Mine", (resolver_class(base),) if base else (), {}))
