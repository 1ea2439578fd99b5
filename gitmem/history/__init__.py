"""What history says: timelines, differences and supersession."""
