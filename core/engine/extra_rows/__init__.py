"""Rows that no single catalogue method gave: references, predictions, the ensemble and fused rows."""
