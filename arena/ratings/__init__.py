"""TrueSkill, intervals and sequential tests: pure functions of results."""
