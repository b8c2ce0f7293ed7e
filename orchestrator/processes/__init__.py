"""Child processes that are pinned, bounded in time and output, and never outlive their parent."""
