"""The arena's geometry, its edges and its ground."""

from sheepdog_core.arena.arena_map import ArenaMap, arena_of, free_space, reaching

__all__ = ['ArenaMap', 'arena_of', 'free_space', 'reaching']
