"""What only a fitted model can tell: its weights, its importances and where it looked."""
