"""What the user sees. Results go to standard output; progress and failures to standard error."""
