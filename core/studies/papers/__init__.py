"""One module for each paper: what it printed, its protocol, its figures and its errors."""
