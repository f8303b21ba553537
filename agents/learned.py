"""lkgym's own controller: a network that is trained offline, and ships for each default portfolio."""

from pathlib import Path

from lkgym.core.agent import Training
from lkgym.errors import InputError, require_integer
from lkgym.learning.agent import NetworkAgent
from lkgym.learning.exploration import train

EPISODES, HIDDEN = 2400, 16
SHIPPED = Path(__file__).with_name("models")


class Learned(NetworkAgent):
    """Gives each slice to the member that the network scores highest."""

    observation_form = "plain"

    def __init__(
        self, episodes: int = EPISODES, hidden: int = HIDDEN, seed: int = 0, pretrained: bool = True
    ) -> None:
        self.episodes = require_integer("episodes", episodes, 1, 1_000_000)
        self.hidden = require_integer("hidden", hidden, 1, 256)
        self.seed = require_integer("seed", seed, 0, 2**63 - 1)
        if not isinstance(pretrained, bool):
            raise InputError(f"pretrained must be true or false, not {pretrained!r}.")
        self.pretrained = pretrained

    @property
    def shipped(self) -> Path | None:
        """Whoever sets a training key wants a network that is trained with it."""
        usual = (self.episodes, self.hidden, self.seed) == (EPISODES, HIDDEN, 0)
        return SHIPPED if self.pretrained and usual else None

    def fit(self, training: Training) -> None:
        self.use(train(training, self.episodes, self.hidden, self.seed))
