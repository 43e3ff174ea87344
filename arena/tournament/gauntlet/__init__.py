"""The gauntlet: candidates play the same boards against one field."""
