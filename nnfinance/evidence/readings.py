"""The readings of each paper. A reading is one way to settle what the paper leaves open: just one more `Settings`."""

from dataclasses import dataclass
from typing import Any

SEEDS = 9  # single networks for each reading; with three, close rankings moved with the seed


@dataclass(frozen=True)
class Option:
    """One answer to an open question."""

    name: str
    phrase: str  # completes "The claim is met ..."
    settings: dict[str, Any]


@dataclass(frozen=True)
class Reading:
    """A way to train the BP networks, and an answer to the paper's own open question."""

    training: Option
    choice: Option
    looks_ahead: bool = False

    @property
    def name(self) -> str:
        return f"{self.training.name}, {self.choice.name}"

    @property
    def settings(self) -> dict[str, Any]:
        return self.training.settings | self.choice.settings


def trainings(**as_printed: str) -> list[Option]:
    """Give our way to train, the printed one, with any further settings that it needs, and Levenberg-Marquardt."""
    ours = {"optimiser": "sgd", "output": "linear", "step": "mean"}
    printed = ours | {"output": "sigmoid", "step": "sum"} | as_printed
    return [
        Option("ours", "with a linear output unit and gradient descent", ours),
        Option("as printed", "when trained as the paper prints it", printed),
        Option("Levenberg-Marquardt", "when trained by Levenberg-Marquardt", ours | {"optimiser": "lm"}),
    ]


def readings(ways_to_train: list[Option], choices: list[Option], looking_ahead: Option) -> list[Reading]:
    """Give every pair of a training and a choice, ours first, and last the reading that looks ahead."""
    pairs = [Reading(training, choice) for choice in choices for training in ways_to_train]
    return [*pairs, Reading(ways_to_train[0], looking_ahead, looks_ahead=True)]


READINGS = {
    "ma2021": readings(
        trainings()[:2],  # this paper states its optimiser
        [
            Option("by window", "when each window is scaled by its own mean", {"scaling": "window", "split": "time"}),
            Option("one scale", "when all rows share one scale", {"scaling": "training", "split": "time"}),
        ],
        Option("shuffled", "with a shuffled split", {"scaling": "training", "split": "shuffled"}),
    ),
    "liu2011": readings(
        trainings(inputs="range"),
        [
            Option("40 starts", "with the best of FastICA's 40 starts", {"scaling": "training", "starts": 40}),
            Option("one start", "with one start of FastICA", {"scaling": "training", "starts": 1}),
        ],
        Option("all rows", "when scaling, PCA and ICA see all rows", {"scaling": "all", "starts": 40}),
    ),
}

# The other periods run under two readings: ours, and the one that changes the paper's results most.
ON_OTHER_PERIODS = {paper: [own[0], own[2]] for paper, own in READINGS.items()}


def seeds(seed: int) -> range:
    """Give the seeds that stand for one `--seed`. No two values of it share any."""
    return range(SEEDS * seed, SEEDS * (seed + 1))
