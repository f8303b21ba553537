import numpy as np

from lkgym.usercode.identity import identify

WEIGHTS = [0.5]


def helper():
    return WEIGHTS[0]


class Policy:
    greed = 1

    def __init__(self, layer):
        self.layer, self.itself = layer, self

    def act(self, observation, info):
        return helper()


def test_equal_agents_agree_and_weights_tell_them_apart():
    zeros, again, ones = (identify(Policy(fill(3))) for fill in (np.zeros, np.zeros, np.ones))
    assert zeros == again != ones


def test_values_that_the_source_does_not_show_count_too(monkeypatch):
    seen = {identify(Policy(0))}
    monkeypatch.setattr(Policy, "greed", 2)
    seen.add(identify(Policy(0)))
    monkeypatch.setitem(globals(), "WEIGHTS", [0.25])
    seen.add(identify(Policy(0)))
    assert len(seen) == 3


def test_code_without_a_file_goes_by_its_bytecode():
    def typed(source):
        namespace = {"__name__": "notebook"}
        exec(source, namespace)
        return identify(namespace["policy"])

    first, again, other = (typed(f"def policy(observation, info): return {n}") for n in (1, 1, 2))
    assert first == again != other


def test_objects_and_helpers_that_a_policy_reads_count_but_a_log_does_not(tmp_path):
    def typed(weight, factor, log):
        namespace = {"__name__": "notebook", "model": Policy(weight), "log": log}
        helper = f"class Helper:\n @staticmethod\n def scale(x): return {factor} * x\n"
        exec(helper + "def policy(o, i): return [Helper.scale(model.layer) for _ in [log]]", namespace)
        return identify(namespace["policy"])

    with (tmp_path / "a").open("w") as one, (tmp_path / "b").open("w") as other:
        assert typed(1, 1, one) == typed(1, 1, other)
        assert len({typed(1, 1, one), typed(2, 1, one), typed(1, 2, one)}) == 3


def test_a_function_without_a_module_goes_by_its_bytecode():
    first, again, other = (identify(eval(f"lambda observation, info: {n}", {})) for n in (1, 1, 2))
    assert first == again != other
