"""TrueSkill ratings."""
