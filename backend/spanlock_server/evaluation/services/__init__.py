"""What people and workers do to submissions and leaderboards."""
