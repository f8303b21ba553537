"""Experiments that run in stages and end in a report of their own.

`python -m lkgym.benchmark experiment=NAME scale=smoke|default|full` reads `conf/experiment/NAME.yaml`:

    # @package _global_
    portfolio: paper            # any ordinary key, at the default scale
    seeds: 2
    study:                      # leave this out for a plain comparison of `agents`
      name: example             # lkgym.studies.example, which `EXPERIMENTS` must list
      rounds: 10                # its own keys, which a user sets as study.rounds=20
    scales:                     # what the other scales change
      smoke: {instances: tiny, study: {rounds: 1}}
      full: {seeds: 10}

A key on the command line wins over both. The module has two functions:

    def run(job: StudyJob) -> None:
        rounds = job.own_keys("rounds")["rounds"]                      # refuses a mistyped key
        job.play("test", ["singles", "rl_double"], instances="test")    # a stage: an ordinary run folder
        with job.once("design") as destination:                        # a stage that is not episodes
            ...

    def report(results: Results) -> Findings:
        section = results.section("test")
        return Findings("Title", verdicts=[...], tables=[...], exhibits=[...])

`run` is called again from its start by `resume=`, and once in each shard. `play` then skips finished
episodes, and plays only its shard's share. The body of `once` must itself skip what its folder holds. Shards
of one sweep share that folder and enter it in turn, so the first does the work; other shards each do it.

`report` may use only the stored files. It is called at the end of a run or sweep, and by `lkgym report
FOLDER...`, with all the shards joined. Jobs of a sweep that differ in more than the
shard become chapters of one page. See `job.py`, and `results.py` and `findings.py` of the report.
"""
