"""From prices to scored forecasts: windows, scaling, the one backtest, tuning, scores and significance."""
