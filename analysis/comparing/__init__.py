"""Ratios between points: whom each is set against, how sure the ratio is, and which point is best."""
