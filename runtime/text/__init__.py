"""Work on text that knows nothing of agents."""
