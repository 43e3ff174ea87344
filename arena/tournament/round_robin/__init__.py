"""The round robin: a fixed field, in which every pair of bots meets in each round."""
