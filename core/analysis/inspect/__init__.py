"""One method up close: its thresholds, its mistakes and what it learned."""
