"""From prices to scored forecasts: windows, scaling, networks, the one backtest, baselines, scores and significance."""
