"""The three kinds of tournament, and the runner that plays them.

Begin with `kind.py`, which says what a kind must provide. Each kind has a package here, with its
`kind.py` and its `scheduler.py`, and a plan in `arena.scheduling`. A new kind is listed in
`all_kinds.py`, and its plan in `arena/scheduling/all_plans.py`.
"""
