"""What all use of the database shares."""
