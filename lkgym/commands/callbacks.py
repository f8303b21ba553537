"""What happens once for a whole command, before and after its jobs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hydra.experimental.callback import Callback
from omegaconf import DictConfig, OmegaConf

from lkgym.commands.exits import exit_on_error
from lkgym.commands.overrides import as_typed
from lkgym.commands.report import show_report
from lkgym.commands.resuming import COMMAND, command_text
from lkgym.errors import LkgymError
from lkgym.experiment.report.folders import SWEEP, holds_results, require_free
from lkgym.experiment.store import find_runs, read_manifest
from lkgym.files.owned import require_own, write_own
from lkgym.files.writing import make_folder


@dataclass
class Folders(Callback):
    launch: str
    report: bool
    old_command: bytes = b""

    @exit_on_error()
    def on_run_start(self, config: DictConfig, **_: Any) -> None:
        make_folder(Path(config.hydra.run.dir))  # Hydra's own attempt would end in a traceback

    @exit_on_error()
    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        folder = make_folder(Path(config.hydra.sweep.dir))
        if config.resume:
            self.old_command = (folder / COMMAND).read_bytes()
        else:
            require_free(folder, sweep=True)
            require_own(folder, [".submitit", *(job.name for job in folder.iterdir() if job.name.isdigit())])
        command = command_text(config.hydra.job.name, as_typed(config.hydra), sweep=True)
        # Hydra writes its file again, without asking whose it is.
        write_own(folder, {COMMAND: command, SWEEP: OmegaConf.to_yaml(config)})

    @exit_on_error()
    def on_multirun_end(self, config: DictConfig, **_: Any) -> None:
        folder = Path(config.hydra.sweep.dir)
        if config.resume and all(read_manifest(run).launch != self.launch for run in find_runs(folder)):
            write_own(folder, {COMMAND: self.old_command})  # no job has taken the new keys
        if self.report and holds_results(folder):
            show_report([folder])
        if failures := sorted(folder.rglob(f"error-{self.launch}.txt")):
            raise LkgymError("\n".join(path.read_text(encoding="utf-8") for path in failures))
