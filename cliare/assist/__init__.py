"""The shell assistant. Only the names in `__all__` are public; see docs/assist/skills.md."""

__all__ = [
    "Action",
    "Candidate",
    "Environment",
    "Orchestrator",
    "Outcome",
    "Ran",
    "Skill",
    "State",
    "UnavailableError",
]

# Checkers know this name. Every `cliare assist` pays for what is imported here, so nothing is.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from cliare.assist.api import (
        Action,
        Candidate,
        Orchestrator,
        Outcome,
        Ran,
        Skill,
        State,
        UnavailableError,
    )
    from cliare.assist.environment import Environment
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'cliare.assist' has no attribute {name!r}")
        from importlib import import_module

        module = "environment" if name == "Environment" else "api"
        return getattr(import_module(f"cliare.assist.{module}"), name)

    def __dir__():
        return sorted(__all__)
