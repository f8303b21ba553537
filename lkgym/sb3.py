"""Policies for Stable-Baselines3. They are apart from `import lkgym`, which needs no torch."""

from lkgym.learning.sb3.policy import MemberPolicy, MemberQPolicy

__all__ = ["MemberPolicy", "MemberQPolicy"]
