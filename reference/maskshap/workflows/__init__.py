"""What each command does, as a function: files in, files out."""
