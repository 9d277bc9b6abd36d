"""What ma2021 claims, each with a rule that the scores decide and a sentence that gives the numbers."""

from statistics import mean, stdev

from nnfinance.evidence.periods import WALKS
from nnfinance.evidence.trials import Outcome, Outcomes
from nnfinance.evidence.verdicts import Claim, Tried, ranking
from nnfinance.forecast.significance import LEVEL
from nnfinance.studies.ma2021 import FIVE, OTHER_KERNELS, PUBLISHED_MAPE

CRITERIA = ("mse", "mape")
BANK_OF_CHINA = "601988"
STABLE = 0.05  # our threshold for the paper's "extremely small": a standard deviation, as a share of the mean


def svr_is_a_distant_second(stock: Outcome) -> bool:
    return stock.beats("bp", "svr", margin=1.1) and stock.is_first("svr", ["rbf", "grnn", "lssvm"])


def mapes(stocks: Outcomes) -> list[float]:
    return [stock.median(model, "mape") for stock in stocks.values() for model in FIVE]


def count_mapes(stocks: Outcomes) -> str:
    return f"{sum(mape < PUBLISHED_MAPE for mape in mapes(stocks))} of the {len(mapes(stocks))}"


def about_mape(tried: Tried) -> str:
    return f"Under our reading {count_mapes(tried.ours)} are, and the largest is {max(mapes(tried.ours)):.1f}%."


def wins(stocks: Outcomes) -> int:
    """Count the pairs of a model and a stock in which it beats the last price by more than chance, on most seeds."""
    return sum(stock.median(model, "beats_naive") > 0.5 for stock in stocks.values() for model in FIVE)


def about_wins(tried: Tried) -> str:
    most = max(wins(stocks) for stocks in tried.outcomes)
    count = f"at most {most}" if most else "none"
    forecasts = len(FIVE) * len(tried.ours)
    return f"Of the {forecasts} forecasts, {count} beat the last price by more than chance in our readings."


def instability(stocks: Outcomes) -> float:
    """Give the largest standard deviation over the seeds, as a share of the mean, of any stock and criterion."""
    scores = [stock.values("bp", key) for stock in stocks.values() for key in CRITERIA]
    return max(stdev(values) / mean(values) for values in scores)


def about_stability(tried: Tried) -> str:
    spreads = [instability(stocks) for stocks in tried.outcomes]
    return (
        f"Its errors vary with the seed by {spreads[0]:.1%} under our reading, and by up to {max(spreads):.0%} under "
        f"the others; we ask for under {STABLE:.0%}."
    )


def walks_that_match(bank: Outcome, measure: str) -> str:
    walks = round(bank.median("bp", f"{measure}_p") * (WALKS + 1)) - 1
    return f"{walks} of {WALKS} random walks"


def about_lead(tried: Tried) -> str:
    bank = tried.ours[BANK_OF_CHINA]
    return (
        f"Its forecast changes have a correlation of {bank.median('bp', 'lead'):.2f} with the actual ones, "
        f"and it does as well on {walks_that_match(bank, 'lead')}."
    )


def about_bias(tried: Tried) -> str:
    bank = tried.ours[BANK_OF_CHINA]
    return (
        f"A close is under the next forecast in {bank.median('bp', 'e_negative'):.0%} of weeks, "
        f"and {walks_that_match(bank, 'bias')} show as large a bias."
    )


CLAIMS = (
    ranking(
        "BP is the best model",
        "First of the five on each stock",
        lambda stock: stock.is_first("bp", FIVE),
        says="BP is best",
        series="stocks",
    ),
    ranking(
        "GRNN is the worst",
        "Last of the five on each stock",
        lambda stock: stock.is_last("grnn", FIVE),
        says="GRNN, which alone is never scaled, is worst",
        series="stocks",
    ),
    ranking(
        "SVR is second, 10% behind BP",
        "Second of the five on each stock, with errors over 1.1 times BP's",
        svr_is_a_distant_second,
        says="SVR is second by that margin",
        series="stocks",
    ),
    Claim(
        "Every MAPE is under 5%",
        "The largest of the five models, on any stock, is under 5%",
        lambda stocks: max(mapes(stocks)) < PUBLISHED_MAPE,
        about_mape,
    ),
    Claim(
        "All five have predictive power",
        "Each beats the last price by more than chance on each stock",
        lambda stocks: wins(stocks) == len(FIVE) * len(stocks),
        about_wins,
        is_test=True,
    ),
    ranking(
        "The linear kernel is SVR's best",
        "First of the four on each stock",
        lambda stock: stock.is_first("svr-linear", ["svr", *OTHER_KERNELS]),
        says="The linear kernel is best",
        series="stocks",
    ),
    ranking(
        "BP beats linear SVR",
        "Lower errors on each stock",
        lambda stock: stock.beats("bp", "svr-linear"),
        says="BP is ahead",
        series="stocks",
    ),
    ranking(
        "Dynamic GRNN beats static",
        "Lower errors on each stock",
        lambda stock: stock.beats("grnn", "grnn-static"),
        says="The dynamic one is ahead",
        series="stocks",
    ),
    Claim(
        "BP is stable from run to run",
        f"On each stock, the standard deviations of MSE and MAPE over the seeds are under {STABLE:.0%} of their means",
        lambda stocks: instability(stocks) < STABLE,
        about_stability,
    ),
    Claim(
        "BP only seems to lag the price",
        "On Bank of China, its changes correlate with the actual ones more than on 95% of fair random walks",
        lambda stocks: stocks[BANK_OF_CHINA].median("bp", "lead_p") < LEVEL,
        about_lead,
        is_test=True,
        ours_only=True,
    ),
    Claim(
        "BP's bias shows an inefficient market",
        "On Bank of China, the mean of eₜ over its deviation is more negative than on 95% of fair random walks",
        lambda stocks: stocks[BANK_OF_CHINA].median("bp", "bias_p") < LEVEL,
        about_bias,
        is_test=True,
        ours_only=True,
    ),
)
