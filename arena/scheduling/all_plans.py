"""Finds the class of a tournament's plan, from the name of its kind that is stored."""

from arena.scheduling.gauntlet import GauntletPlan
from arena.scheduling.plan import Plan
from arena.scheduling.rolling import RollingPlan
from arena.scheduling.round_robin import RoundRobinPlan

PLAN_TYPES: dict[str, type[Plan]] = {
    plan_type.kind: plan_type for plan_type in (RoundRobinPlan, RollingPlan, GauntletPlan)
}
