"""The names of the graph's topics and services."""

STATE = '/herd/state'
SCENARIO = '/herd/scenario'
EVENTS = '/herd/events'
STATUS = '/herd/status'
ACKNOWLEDGEMENTS = '/herd/acknowledgements'
WATCHING = '/herd/watching'
PROVENANCE = '/herd/provenance'
TIMELINE = '/herd/timeline'
MARKERS = '/herd/markers'
CLOCK = '/clock'
TF = '/tf'

# In each agent's namespace.
PERCEPT = 'percept'
COMMAND = 'cmd_vel'
DOG_STATUS = 'status'

# For the sheep that have no node of their own.
FLOCK = 'flock'
FLOCK_PERCEPTS = f'/{FLOCK}/percepts'
FLOCK_COMMANDS = f'/{FLOCK}/commands'

# Services.
CHANGE = '/herd/change'
MOVE_GOAL = '/herd/move_goal'
PAUSE = '/herd/pause'
RESET = '/herd/reset'
SEEK = '/herd/seek'
STEP = '/herd/step'

MAP_FRAME = 'map'


def body_frame(agent: str) -> str:
    return f'{agent}/base_link'
