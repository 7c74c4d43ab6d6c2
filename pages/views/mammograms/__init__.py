"""What the Mammograms page draws."""
