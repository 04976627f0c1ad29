"""Training, with the `train` extra. The public names are in `spanlock.training.cpr`."""
