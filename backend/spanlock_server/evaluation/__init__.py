"""Submissions, their scores and the leaderboard."""
