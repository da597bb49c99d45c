"""Records and views that every other layer shares."""
