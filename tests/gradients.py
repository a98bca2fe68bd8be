"""One training step under torchrun, or alone. Saves the gradients that each process ends with."""

import sys
from pathlib import Path

import torch
from safetensors.torch import save_file

from mpcn.config import Config
from mpcn.guided.network import Network
from mpcn.training.processes import join_group
from mpcn.training.trainer import Trainer
from tests.samples import SMALL, prepared


class Wasteful(Network):
    """One parameter is never used, and those of the affinity reach the trace but not the loss."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.spare = torch.nn.Parameter(torch.zeros(3))

    def sample(self, logits, noise, temperature):
        return super().sample(logits.detach(), noise, temperature)


def step(folder):
    with join_group(torch.device("cpu")) as group:
        for recipe in ("guided", "paper"):
            for size in (33, 1):  # neither splits evenly, and one leaves a process with nothing
                trainer = Trainer(prepared(), Config.of(recipe=recipe, dropout=0, **SMALL), group)
                trainer.step(trainer.share_of(trainer.batches(1)[0][:size], 1))
                gradients = {name: weights.grad.clone() for name, weights in trainer.engine.network.named_parameters()}
                save_file(gradients, Path(folder) / f"{recipe}-{size}-{group.rank}-of-{group.size}")
        trainer = Trainer(prepared(), Config.of(recipe="paper", dropout=0, **SMALL), group, Wasteful)
        for _ in range(2):  # it is the second step that finds the first unfinished
            trainer.step(trainer.share_of(trainer.batches(1)[0][:33], 1))
        named = trainer.engine.network.named_parameters()
        gradients = {name: weights.grad.clone() for name, weights in named if weights.grad is not None}
        save_file(gradients, Path(folder) / f"wasteful-{group.rank}-of-{group.size}")


if __name__ == "__main__":
    step(sys.argv[1])
