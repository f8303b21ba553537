"""The release, for modules that may not import the package itself, which lies above them."""

__version__ = "0.2.0"
