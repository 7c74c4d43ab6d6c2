"""Methods side by side: the leaderboard, its headline, sweeps, subgroups and exports."""
