"""The names of the graph's topics and services, as they are for a herd with no namespace."""

STATE = '/herd/state'
TASK = '/herd/task'
SCENARIO = '/herd/scenario'
EVENTS = '/herd/events'
STATUS = '/herd/status'
ACKNOWLEDGEMENTS = '/herd/acknowledgements'
WATCHING = '/herd/watching'
PROVENANCE = '/herd/provenance'
TIMELINE = '/herd/timeline'
TIMELINE_MARKS = '/herd/timeline_marks'
MARKERS = '/herd/markers'
GOAL_POSE = '/goal_pose'
REPEAT = '/herd/_repeat'  # names an external agent whose last percept must be sent again
FAILURES = '/herd/_failures'  # of rules, in a run that somebody has changed

# All the herds on a domain share these.
CLOCK = '/clock'
TF = '/tf'
TF_STATIC = '/tf_static'

# In each agent's namespace.
PERCEPT = 'percept'
COMMAND = 'cmd_vel'
TAKEN_COMMAND = '_cmd_vel'  # each that the world took from an external node, for the recorder
DOG_STATUS = 'status'
DOG_TASK = 'task'
EXPLANATION = 'explanation'
ODOMETRY = 'odom'
SCAN = 'scan'
LIDAR_VIEW = 'lidar_view'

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


def body_frame(agent: str, namespace: str = '') -> str:
    """Name an agent's frame. Herds share /tf, so the name starts with the herd's namespace."""
    return f'{namespace}/{agent}/base_link'.lstrip('/')


def odometry_frame(agent: str, namespace: str = '') -> str:
    return f'{namespace}/{agent}/odom'.lstrip('/')
