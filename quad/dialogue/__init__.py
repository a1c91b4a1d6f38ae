"""The two speakers and the legs of a unit."""
