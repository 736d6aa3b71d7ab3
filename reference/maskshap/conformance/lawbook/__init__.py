"""The former homes of some helpers, kept until their callers have moved."""
