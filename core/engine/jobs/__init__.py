"""Running a plan's tasks: the queue, local workers and clusters."""
