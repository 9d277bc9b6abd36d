"""From prices to scored forecasts: windows, scaling, the models, the backtest and significance."""
