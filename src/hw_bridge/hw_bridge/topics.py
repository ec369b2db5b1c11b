"""The names of the bridge's topics and services."""

STATUS = '/robots/status'
SNAPSHOT = '/robots/snapshot'
INTERVENTIONS = '/robots/interventions'
TRIAL = '/robots/_trial'  # the scenario that a sweep wants next
TRACKED_POSES = '/tracker/poses'
TRACKER_PICTURE = '/tracker/picture/compressed'
DIAGNOSTICS = '/diagnostics'

# In each 3pi's namespace.
LIGHT = 'light'
HEADING = 'heading'
BATTERY = 'battery'

# In the namespace of each robot with a lidar.
ORDER = 'order'
REPORT = 'report'

# Services, all std_srvs/Trigger but for the last.
ARM = '/robots/arm'
DISARM = '/robots/disarm'
STOP = '/robots/stop'
CLEAR = '/robots/clear'
ZERO = '/robots/zero'
RETURN = '/robots/return'
JOG = '/robots/jog'
