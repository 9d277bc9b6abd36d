"""What liu2011 claims, each with a rule that the scores decide and a sentence that gives the numbers."""

from nnfinance.evidence.trials import Outcome, Outcomes
from nnfinance.evidence.verdicts import Claim, Tried, ranking
from nnfinance.studies.liu2011 import THREE, Settings

CRITERIA = ("mae", "rmse", "r")
MOSTLY = 0.5  # our threshold for the share of the largest errors that fall on volatile days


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


def shares_on_volatile_days(sets: Outcomes) -> list[float]:
    return [sets["set2"].median(model, "on_volatile_days") for model in THREE]


def about_volatile_days(tried: Tried) -> str:
    shares = [share for sets in tried.outcomes for share in shares_on_volatile_days(sets)]
    return (
        f"By model and reading, {min(shares):.0%} to {max(shares):.0%} of the largest errors fall on them; "
        f"we ask for over {MOSTLY:.0%} from all three models, and chance would give {Settings().volatile:.0%}."
    )


ICA_IS_BEST = ranking(
    "ICA-BP is the best of the three",
    "First on each set",
    lambda index: index.is_first("ica-bp", THREE),
    says="ICA-BP is best",
    series="sets",
)
PCA_BEATS_BP = ranking(
    "PCA-BP beats BP",
    "Ahead on each set",
    lambda index: index.beats("pca-bp", "bp"),
    says="PCA-BP beats BP",
    series="sets",
)
CLAIMS = (
    Claim(
        "Two principal components carry 99%",
        "Their cumulative contribution is over 99% on each set",
        lambda sets: all(two_components(index) > 0.99 for index in sets.values()),
        about_components,
    ),
    ICA_IS_BEST,
    PCA_BEATS_BP,
    Claim(
        "ICA-BP's lead over PCA-BP narrows on Set 2",
        "By MAE and RMSE, PCA-BP's error less ICA-BP's is positive on Set 1, and smaller in size on Set 2",
        lead_narrows,
        about_the_lead,
    ),
    Claim(
        "The errors are largest on volatile days",
        "On Set 2, over half of each model's largest relative errors fall on as many volatile days",
        lambda sets: min(shares_on_volatile_days(sets)) > MOSTLY,
        about_volatile_days,
    ),
)
