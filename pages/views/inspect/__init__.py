"""What the Inspect page draws."""
