"""Small pure functions that check a deployment. Every module here registers its own."""

from bpgen.rules.registry import Rule, all_rules, check, is_orchestrator_specific

__all__ = ["Rule", "all_rules", "check", "is_orchestrator_specific"]
