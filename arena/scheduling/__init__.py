"""Who plays next, and for how long a tournament goes on."""
