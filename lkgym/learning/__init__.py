"""How the built-in agents learn offline. Only `sb3` imports torch."""
