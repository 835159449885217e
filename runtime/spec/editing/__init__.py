"""Changes to an agent file that keep its comments and layout."""
