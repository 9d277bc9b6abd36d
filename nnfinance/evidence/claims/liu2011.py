"""What liu2011 claims, each with a rule that the scores decide and a sentence that gives the numbers."""

from nnfinance.evidence.trials import Outcome, Outcomes
from nnfinance.evidence.verdicts import Claim, Tried, ranking
from nnfinance.studies.liu2011 import THREE

CRITERIA = ("mae", "rmse", "r")


def two_components(index: Outcome) -> float:
    return index.median("pca-bp", "two_components")


def about_components(tried: Tried) -> str:
    small, large = (two_components(index) for index in tried.ours.values())
    return f"They carry {small:.1%} on Set 1 and {large:.1%} on Set 2."


def lead(index: Outcome, key: str) -> float:
    """Give how far ICA-BP's error is under PCA-BP's."""
    return index.median("pca-bp", key) - index.median("ica-bp", key)


def lead_narrows(sets: Outcomes) -> bool:
    return all(abs(lead(sets["set2"], key)) < lead(sets["set1"], key) for key in ("mae", "rmse"))


def about_the_lead(tried: Tried) -> str:
    small, large = (lead(index, "rmse") for index in tried.ours.values())
    return (
        f"Under our reading its lead in RMSE is {small:+.0f} points on Set 1 and {large:+.0f} on Set 2; "
        f"the gap narrows as claimed {tried.when}."
    )


def volatile_ratios(sets: Outcomes) -> list[float]:
    return [sets["set2"].median(model, "volatile_ratio") for model in THREE]


def about_volatile_days(tried: Tried) -> str:
    ratios = volatile_ratios(tried.ours)
    return (
        f"All three models' are larger there {tried.when}, by default {min(ratios):.1f} to {max(ratios):.1f} times. "
        f"The last price's are larger too, {tried.ours['set2'].median('naive', 'volatile_ratio'):.1f} times."
    )


def pca_beats_bp(index: Outcome) -> bool:
    return index.beats("pca-bp", "bp")


CLAIMS = (
    Claim(
        "Two principal components carry 99%",
        "Their cumulative contribution is over 99% on each set",
        lambda sets: all(two_components(index) > 0.99 for index in sets.values()),
        about_components,
    ),
    ranking(
        "ICA-BP is the best of the three",
        "First on each set",
        lambda index: index.is_first("ica-bp", THREE),
        says="ICA-BP is best",
        series="sets",
    ),
    ranking("PCA-BP beats BP", "Ahead on each set", pca_beats_bp, says="PCA-BP beats BP", series="sets"),
    Claim(
        "ICA-BP's lead over PCA-BP narrows on Set 2",
        "By MAE and RMSE, PCA-BP's error less ICA-BP's is positive on Set 1, and smaller in size on Set 2",
        lead_narrows,
        about_the_lead,
    ),
    Claim(
        "The errors are largest on volatile days",
        "On Set 2, each model's mean absolute relative error is larger on the volatile days than on the rest",
        lambda sets: min(volatile_ratios(sets)) > 1,
        about_volatile_days,
    ),
)
