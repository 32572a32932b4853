"""What each library does for each task. A module runs in that library's own environment."""
