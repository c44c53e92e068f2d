"""Our network, trained further on a team's own data, and scored on what that left out."""
