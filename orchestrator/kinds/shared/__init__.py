"""What several kinds build on. It is no kind itself."""
