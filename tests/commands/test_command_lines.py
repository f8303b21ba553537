"""Each command line of the manual of 0.1.0, and others, makes the jobs that it says."""

import shlex
import sys
from dataclasses import dataclass, fields

import pytest
import yaml
from omegaconf import OmegaConf

from lkgym.commands.overrides import parse, schema_of
from lkgym.errors import InputError
from tests.commands.conftest import call, jobs_of

pytestmark = pytest.mark.usefixtures("home")

PROBLEMS = ["jsp", "qap", "tsp"]
# A command line, a key, and the key's value in each job.
MANUAL = [
    ("train agent=rl_double", "agent.alpha", [0.5]),
    ("train agent=rl_double agent.alpha=0.3", "agent.alpha", [0.3]),
    ("train agent=rl_double problem=qap budget=0.5", "budget", [0.5]),
    ("train agent=rl_double problem=knapsack.Knapsack", "problem", ["knapsack.Knapsack"]),
    ("train agent=ppo problem=tsp", "agent.algorithm", ["ppo"]),
    ("train agent=ppo problem=qap output=first", "problem", ["qap"]),
    ("train agent=ppo agent.options.learning_rate=0.001", "agent.options.learning_rate", [0.001]),
    ("train agent=a2c agent.episodes=1000", "agent.episodes", [1000]),
    ("train agent=learned problem=qap", "agent.pretrained", [True]),
    ("train agent=learned portfolio=mine.yaml output=mine", "portfolio", ["mine.yaml"]),
    ("train agent=schedule problem=tsp", "problem", ["tsp"]),
    ("train agent=single:tsab", "agent.member", ["tsab"]),
    ("train agent=mine.model", "agent.name", ["mine.model"]),
    ("train agent=mine.Policy agent.model=FOLDER", "agent.model", ["FOLDER"]),
    ("train agent=path/to/mine.py:Policy", "agent._target_", ["path/to/mine.py:Policy"]),
    (
        "train problem=qap portfolio=designs/qap/portfolio.yaml agent=learning_automata slices=1000",
        "slices",
        [1000],
    ),
    ("train -m task=QAP-Steer,TSP-Wide", "portfolio", ["steer", "drawn:16"]),
    ("train -m task=QAP-Steer split=test,large", "budget", [0.01, 0.2]),
    ("benchmark task=QAP-Steer split=large", "instances", ["suite-large"]),
    ("benchmark budget=0.25 task=QAP-Steer", "budget", [0.25]),
    ("train -m 'budget=[0.1,1],2' portfolio=drawn:4", "budget", [[0.1, 1], 2]),
    ("train -m agent=mine.Policy agent.patience=1,2,4", "agent.patience", [1, 2, 4]),
    ("train -m agent=rl_double,simple_random problem=jsp,qap,tsp", "problem", PROBLEMS * 2),
    ("train -m agent=rl_double,learning_automata,simple_random problem=jsp,qap,tsp", "problem", PROBLEMS * 3),
    ("train -m agent=rl_double agent.alpha=0.1,0.5,0.9", "agent.alpha", [0.1, 0.5, 0.9]),
    ("benchmark 'agents=[learned,rl_double,singles]' problem=qap", "agents.2", ["singles"]),
    ("benchmark 'agents=[rl_double,singles,mine.Policy]'", "agents.2", ["mine.Policy"]),
    ("benchmark 'agents=[rl_double,learning_automata,mine.Policy]'", "agents.1", ["learning_automata"]),
    ("benchmark 'agents=[rl_double,{name:mine.Policy,patience:3}]'", "agents.1.patience", [3]),
    ("benchmark 'agents=[first,rl_double]' problem=qap", "agents.0", ["first"]),
    (
        "benchmark -m 'agents=[rl_double,bayes,mine.Policy]' seeds=100 shards=20 'shard=range(20)'",
        "shard",
        list(range(20)),
    ),
    ("benchmark experiment=headroom problem=qap", "study.name", ["headroom"]),
    ("benchmark experiment=headroom problem=qap output=runs/control/qap-headroom", "study.phases", [4]),
    ("benchmark experiment=headroom problem=mine.Problem portfolio=mine.yaml budget=1", "budget", [1]),
    ("benchmark experiment=carchrae_beck", "budget", [5]),
    ("benchmark experiment=carchrae_beck scale=smoke", "budget", [0.01]),
    ("benchmark experiment=gunawan_qap", "problem", ["qap"]),
    ("benchmark experiment=gunawan_tsp", "problem", ["tsp"]),
    (
        "benchmark experiment=gunawan_qap 'study.groups=[II]' study.growth=0.02 slices=100",
        "study.groups",
        [["II"]],
    ),
    ("benchmark experiment=gunawan_tsp +study.design.response=rank", "study.design.response", ["rank"]),
    ("benchmark -m experiment=gunawan_qap scale=full shards=8 'shard=range(8)'", "study.growth", [0.1] * 8),
    ("doe problem=tsp", "method", ["contour"]),
    ("doe problem=qap output=designs/qap", "problem", ["qap"]),
    ("doe problem=qap 'comparators=[paramils,rcs]'", "comparators", [["paramils", "rcs"]]),
    (
        "doe problem=tsp solver=mine.py:anneal 'parameters={heat:[1,50],moves:3}'",
        "parameters.heat",
        [[1, 50]],
    ),
]
OTHERS = [
    ("benchmark budget=3 experiment=carchrae_beck scale=full", "budget", [3]),
    ("benchmark -m experiment=headroom scale=smoke,default,full", "study.phases", [2, 4, 8]),
    ("benchmark seeds=2 -m shards=2 shard=0,1", "shard", [0, 1]),
    (
        "train agent._target_=mine.Policy agent.patience=3",
        "agent",
        [{"_target_": "mine.Policy", "patience": 3}],
    ),
    ("train +agent.slices=8", "agent.slices", [8]),
    ("train -m 'agent=glob(rl_*)'", "agent.doubling", [True, False]),
    ("train -m agent=é.py:Policy,../a~b.py:f", "agent.name", ["é.py:Policy", "../a~b.py:f"]),
    ("train -m budget=1,2 'instances=données/a (1).txt'", "instances", ["données/a (1).txt"] * 2),
    ("train 'instances=[é.txt, b]'", "instances", [["é.txt", "b"]]),
]


@pytest.mark.parametrize(("line", "key", "values"), MANUAL + OTHERS, ids=[row[0] for row in MANUAL + OTHERS])
def test_a_command_line_makes_its_jobs(line, key, values):
    before = list(sys.argv)
    jobs = jobs_of(*shlex.split(line))
    assert [OmegaConf.select(OmegaConf.create(job.config), key) for job in jobs] == values
    assert sys.argv == before


@pytest.mark.parametrize("name", ["007", "a,b", "true", "[x]", "é (1)", "a=b"])
def test_a_folder_s_name_is_text(home, name):
    (job,) = jobs_of("train", f"output={name}")
    assert job.destination.folder == home / name


def test_a_model_s_folder_may_be_called_like_an_agent(home):
    assert call("train", "agent=./ppo") == "There is no model at ppo: it is not a folder."


def test_a_user_s_config_folder_adds_options(home):
    (home / "conf/agent").mkdir(parents=True)
    (home / "conf/agent/patient.yaml").write_text("{_target_: mine.Policy, patience: 9}")
    jobs = jobs_of("train", "-m", "agent=patient,mine.slow", "--config-dir", "conf")
    assert [job.config["agent"]["_target_"] for job in jobs] == ["mine.Policy", "mine.slow"]


def test_help_and_cfg_show_the_config_and_write_nothing(home, capsys):
    slurm = (
        "hydra/launcher=submitit_slurm",
        "hydra.launcher.cpus_per_task=8",
        "hydra.launcher.timeout_min=120",
    )
    assert jobs_of("benchmark", *slurm, "experiment=headroom", "scale=full", "output=x", "--cfg", "all") == []
    shown = yaml.safe_load(capsys.readouterr().out)
    assert shown["seeds"] == 10 and shown["hydra"]["launcher"]["timeout_min"] == 120
    for name, text in (
        ("train", "alpha: 0.5"),
        ("benchmark", "scale: default, full"),
        ("doe", "replicates: 8"),
    ):
        assert jobs_of(name, "--help") == [] and text in capsys.readouterr().out
    assert not (home / "runs").exists() and not (home / "x").exists()


def test_a_scale_needs_an_experiment_that_has_it():
    assert "needs an experiment" in call("benchmark", "scale=full")
    assert "Unknown scale 'huge'" in call("benchmark", "experiment=headroom", "scale=huge")


def test_the_schema_checks_the_types_that_it_can():
    @dataclass
    class Keys:
        count: int = 1
        sizes: int | list[int] = 2

    schema = schema_of(fields(Keys))
    assert parse(["sizes=[1,2]"], schema, sweep=False)["sizes"].value() == [1, 2]
    with pytest.raises(InputError, match=r"count=1,two: .*Integer"):
        parse(["count=1,two"], schema, sweep=True)
