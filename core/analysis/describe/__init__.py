"""What a dataset holds, before any method has run."""
