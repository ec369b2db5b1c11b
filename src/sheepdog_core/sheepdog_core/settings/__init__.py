"""Declare settings, and validate what users give for them."""

from sheepdog_core.settings.declaration import *  # noqa: F403
